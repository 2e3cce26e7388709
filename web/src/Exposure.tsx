import { Fragment } from "preact";
import { amount, counted, moment, sentence, share } from "./format";
import { Address, Card } from "./parts";
import type { Asset, Category, Exposure } from "./types";

export function ShareBar({ parts }: { parts: { kind: string; amount: number }[] }) {
  const total = parts.reduce((sum, part) => sum + part.amount, 0);
  return (
    <div class="shares" aria-hidden="true">
      {parts.map((part, i) => (
        <i key={i} class={part.kind} style={{ flexGrow: part.amount / total }} />
      ))}
    </div>
  );
}

function CategoryRow({ one, total, unit }: { one: Category; total: number; unit: string }) {
  const sum = one.direct + one.indirect;
  return (
    <details>
      <summary class="share-row">
        <i class={one.bearing} />
        <span>
          <bdi>{sentence(one.category)}</bdi>{" "}
          {one.bearing !== "neutral" && <span class={`badge ${one.bearing}`}>{one.bearing}</span>}
        </span>
        <span class="soft">
          {one.indirect === 0
            ? "direct"
            : one.direct === 0
              ? "indirect"
              : `${share(one.direct, sum)} direct`}
        </span>
        <span class="number">{amount(sum)}</span>
        <strong class="number">{share(sum, total)}</strong>
      </summary>
      <div class="routes">
        <p class="soft">The largest paths; {counted(one.accounts, "labelled account")} in all.</p>
        {one.routes.map(({ account, amount: carried, path }, i) => (
          <p key={i}>
            {path[0] && <Address address={path[0].from} each={5} />}
            {path.map((step) => (
              <Fragment key={step.hop}>
                <span title={`${amount(step.amount)} ${unit}, ${moment(step.time)}`}> → </span>
                <Address address={step.to} each={5} />
              </Fragment>
            ))}
            <br />
            <span class="soft">
              {amount(carried)} <bdi>{unit}</bdi>
              {account.label?.source && <bdi> · labelled by {account.label.source}</bdi>}
            </span>
          </p>
        ))}
      </div>
    </details>
  );
}

export function ExposureCard({
  title,
  side,
  asset,
}: {
  title: string;
  side: Exposure;
  asset: Asset;
}) {
  const { total, categories, unlabelled } = side;
  return (
    <Card title={title} tools={<bdi class="soft">{`${amount(total)} ${asset.unit}`}</bdi>}>
      {total === 0 ? (
        <p class="empty">None in this asset.</p>
      ) : (
        <ShareBar
          parts={[
            ...categories.map((one) => ({ kind: one.bearing, amount: one.direct + one.indirect })),
            ...unlabelled.map((end) => ({ kind: "unknown", amount: end.amount })),
          ]}
        />
      )}
      {categories.map((one) => (
        <CategoryRow key={one.bearing + one.category} one={one} total={total} unit={asset.unit} />
      ))}
      {unlabelled.map((end) => (
        <div key={end.ending} class="share-row soft">
          <i class="unknown" />
          <span>{sentence(end.words)}</span>
          <span />
          <span class="number">{amount(end.amount)}</span>
          <span class="number">{share(end.amount, total)}</span>
        </div>
      ))}
    </Card>
  );
}
