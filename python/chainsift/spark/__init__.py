"""sift on a Spark DataFrame, for ledgers that no one machine holds.

>>> transfers = spark.read.parquet("transfers/")
>>> model = chainsift.spark.train(transfers, "labels.csv")
>>> chainsift.spark.score(transfers, model=model).write.parquet("scores/")
"""

from collections.abc import Mapping

from pyspark.sql import DataFrame

from chainsift import _core
from chainsift._errors import UsageError
from chainsift._ledger import Accounts, request
from chainsift._model import Model, load
from chainsift._options import Option, reading_options, takes_options
from chainsift._paths import Path
from chainsift.spark._cluster import Cluster

__all__ = ["score", "train"]


def _request(
    job: str, labels: Accounts | DataFrame | None, options: Mapping[str, Option]
) -> _core.Request:
    def collected(source: Accounts | DataFrame) -> Accounts:
        return source.toArrow() if isinstance(source, DataFrame) else source

    if isinstance(labels, list | tuple):
        labels = [collected(source) for source in labels]
    return request(job, [], None if labels is None else collected(labels), options)


def _cluster_for(
    transfers: DataFrame, partitions: int | None, options: Mapping[str, Option]
) -> Cluster:
    return Cluster(
        transfers, partitions, {name: options[name] for name in reading_options(options)}
    )


@takes_options("train")
def train(
    transfers: DataFrame,
    labels: Accounts | DataFrame,
    method: str | None = None,
    *,
    partitions: int | None = None,
    pool: int = _core.usual_pool,
    **options: Option,
) -> Model:
    """Learns from labelled accounts, and gives an ordinary model.

    The executors describe the accounts, and the driver fits the trees. The presumed-normal accounts
    are drawn from a sample of at least `pool`. Where that is the whole ledger, the model scores
    exactly as the one from chainsift.train does.
    """
    made = _request("train", labels, {"method": method} | options)
    if not isinstance(pool, int) or not 0 <= pool < 2**31:
        raise UsageError("`pool` must be a whole number from 0 to 2,147,483,647")
    with _cluster_for(transfers, partitions, options) as cluster:
        return Model(_core.train_on_cluster(made, cluster, pool))


@takes_options("score")
def score(
    transfers: DataFrame,
    labels: Accounts | DataFrame | None = None,
    *,
    model: Model | Path | None = None,
    partitions: int | None = None,
    **options: Option,
) -> DataFrame:
    """The rows that chainsift.score gives, in no order. With no `model`, the built-in one is used.

    The work is done before it returns. The result is cached: unpersist() it when you have finished.
    """
    if "accounts" in options:
        raise UsageError("`accounts` cannot be distributed. Join the result with your accounts")
    if model == "none":
        raise UsageError('screening with model="none" cannot be distributed. Give a model')
    made = _request("score", labels, options)
    if model is not None and not isinstance(model, Model):
        model = load(model)
    if model is not None and not model._builtin:
        made.set_model(model._native)
    with _cluster_for(transfers, partitions, options) as cluster:
        outcome = _core.score_on_cluster(made, cluster)
        return cluster.scores(outcome, _core.score_columns(labels is not None).schema)
