import { useRef, useState } from "preact/hooks";
import { accountUrl, download, useApi } from "./api";
import { ExposureCard } from "./Exposure";
import { amount, count, counted, day, fileName, moment, score, sentence, toneOf } from "./format";
import { GraphCard } from "./Graph";
import { useKeys } from "./keys";
import { Badge, Card, Choice, Pending } from "./parts";
import { go, type Place } from "./place";
import { CounterpartyTables, PoisoningCard, TransferTable } from "./Tables";
import { Timeline } from "./Timeline";
import { TraceView } from "./TraceView";
import type { Decision, Explanation } from "./types";

const TABS = ["overview", "transfers", "counterparties", "trace"];

type Decide = (verdict: Decision, note?: string, category?: string) => Promise<void>;

function VerdictBar({ account, decide }: { account: Explanation; decide: Decide }) {
  const note = useRef<HTMLInputElement>(null);
  const category = useRef<HTMLInputElement>(null);
  const [saving, setSaving] = useState(false);
  const sanctioned = account.label?.nature === "sanctioned" && account.label.source !== "review";
  const { review } = account;
  function give(verdict: Decision) {
    if (saving || (verdict === "reopen" && !review)) return;
    setSaving(true);
    void decide(verdict, note.current?.value, category.current?.value).then(() => setSaving(false));
  }
  useKeys({
    n: () => note.current?.focus(),
    c: () => give("confirm"),
    x: () => give("clear"),
    u: () => give("reopen"),
  });
  return (
    <footer class="verdict">
      {review && (
        <p>
          <strong>{review.verdict === "confirm" ? "Confirmed" : "Cleared"}</strong>
          <span class="soft">{moment(review.time)} UTC</span>
          <bdi>{review.note}</bdi>
          <button class="quiet" onClick={() => give("reopen")}>
            Take back
          </button>
        </p>
      )}
      <input ref={note} aria-label="Note" placeholder="Note: what you saw" maxLength={600} />
      <input
        ref={category}
        aria-label="Category"
        placeholder="Category"
        list="kinds"
        maxLength={30}
      />
      <datalist id="kinds">
        {["phishing", "ponzi", "hack", "laundering", "mixer", "exchange", "merchant"].map(
          (kind) => (
            <option key={kind} value={kind} />
          ),
        )}
      </datalist>
      <button
        class="clear"
        disabled={saving || sanctioned}
        title={sanctioned ? "No verdict clears a sanctioned account" : "It is normal (x)"}
        onClick={() => give("clear")}
      >
        Clear
      </button>
      <button
        class="confirm"
        disabled={saving}
        title="It is abnormal (c)"
        onClick={() => give("confirm")}
      >
        Confirm
      </button>
    </footer>
  );
}

function Figures({ all }: { all: Explanation }) {
  const { history, asset } = all;
  const side = (name: string, sum: number, transfers: number) =>
    asset
      ? [name, amount(sum), `${asset.unit} · ${counted(transfers, "transfer")}`]
      : [name, count(transfers), "transfers"];
  const days = (Date.parse(history.last ?? "") - Date.parse(history.first ?? "")) / 86_400_000;
  const figures = [
    side("Received", history.received, history.transfers_in),
    side("Sent", history.sent, history.transfers_out),
    [
      "Counterparties",
      count(history.counterparties),
      `${counted(all.dealing_count, "listed dealing")}`,
    ],
    history.first
      ? [
          "Active",
          counted(Math.max(1, Math.ceil(days)), "day"),
          `${day(history.first)} to ${day(history.last)}`,
        ]
      : ["Active", "–", "no times"],
  ];
  return (
    <dl class="figures">
      <div class={toneOf(all)}>
        <dt>Score</dt>
        <dd>{score(all.score)}</dd>
        <dd>
          {all.label && (all.status === "listed" || all.status === "cleared")
            ? `by ${all.label.source || "a label"}`
            : "a lead, not proof"}
        </dd>
      </div>
      {figures.map(([name, value, more]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
          <dd title={more}>{more}</dd>
        </div>
      ))}
    </dl>
  );
}

function Reasons({ all }: { all: Explanation }) {
  const strongest = all.reasons[0]?.log_odds ?? 1;
  const title = all.flagged
    ? "Why it is flagged"
    : all.reasons.length
      ? "What raises its score"
      : "Findings";
  return (
    <Card title={title} class="why">
      <ul class={`reasons ${toneOf(all)}`}>
        {all.reasons.map(({ words, log_odds }) => (
          <li key={words} title={`Adds ${log_odds.toFixed(2)} to the log-odds`}>
            <span>{sentence(words)}</span>
            <i style={{ width: `${(100 * log_odds) / strongest}%` }} />
          </li>
        ))}
      </ul>
      <ul class="findings">
        {all.label && (
          <li class={all.label.nature === "ordinary" ? "neutral" : "risk"}>
            Labelled <bdi>{all.label.category}</bdi>
            {all.label.source && <bdi> by {all.label.source}</bdi>}.
          </li>
        )}
        {all.findings.map(({ bearing, words }) => (
          <li key={words} class={bearing}>
            {words}
          </li>
        ))}
        {!all.label && all.findings.length === 0 && (
          <li class="neutral">No risk from listed accounts was found.</li>
        )}
      </ul>
    </Card>
  );
}

export function AccountView(props: {
  place: Place;
  revision: string;
  theme: string;
  decide: Decide;
  complain: (error: Error) => void;
}) {
  const { place, revision, theme, decide, complain } = props;
  const source = (format?: string) =>
    accountUrl(place.account, "explanation", { asset: place.asset, format });
  const { data: all, error } = useApi<Explanation>(source(), revision);
  const exportAs = (format: string) =>
    void download(source(format), `case-${fileName(place.account)}.${format}`).catch(complain);
  const showTab = (tab: string) => go({ tab }, "replace");
  useKeys({
    ...Object.fromEntries(TABS.map((tab, i) => [i + 1, () => showTab(tab)])),
    e: () => exportAs("html"),
  });
  if (!all) return <Pending error={error} />;

  const assets = all.assets
    .filter((asset) => asset.received + asset.sent > 0)
    .map(
      ({ id, unit }) => [id, id === "native" || id === unit ? unit : `${unit} (${id})`] as const,
    );
  return (
    <>
      <header class="subject">
        <h2 class="address">
          <bdi>{all.address}</bdi>
        </h2>
        <Badge account={all} />
        <div class="tools">
          {assets.length > 1 && (
            <Choice
              name="Asset"
              value={all.asset?.id ?? ""}
              options={Object.fromEntries(assets)}
              choose={(asset) => go({ asset }, "replace")}
            />
          )}
          {isSecureContext && (
            <button onClick={() => void navigator.clipboard.writeText(all.address).catch(complain)}>
              Copy
            </button>
          )}
          <button onClick={() => exportAs("json")}>JSON</button>
          <button onClick={() => exportAs("html")}>Case file</button>
        </div>
        <nav class="tabs">
          {TABS.map((tab) => (
            <button key={tab} aria-pressed={place.tab === tab} onClick={() => showTab(tab)}>
              {sentence(tab)}
            </button>
          ))}
        </nav>
      </header>
      <div class="sheet">
        <Figures all={all} />
        {place.tab === "transfers" ? (
          <TransferTable address={all.address} revision={revision} />
        ) : place.tab === "counterparties" ? (
          <CounterpartyTables all={all} revision={revision} />
        ) : place.tab === "trace" ? (
          <TraceView all={all} revision={revision} complain={complain} />
        ) : (
          <>
            <div class="column">
              <Reasons all={all} />
              <Timeline all={all} />
            </div>
            <GraphCard key={all.asset?.id} all={all} theme={theme} complain={complain} />
            {all.exposure && all.asset && (
              <>
                <ExposureCard
                  title="Source of funds"
                  side={all.exposure.received}
                  asset={all.asset}
                />
                <ExposureCard
                  title="Destination of funds"
                  side={all.exposure.sent}
                  asset={all.asset}
                />
              </>
            )}
            <PoisoningCard all={all} />
          </>
        )}
      </div>
      <VerdictBar account={all} decide={decide} />
    </>
  );
}
