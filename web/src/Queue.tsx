import { useEffect, useRef, useState } from "preact/hooks";
import { download, url, useApi } from "./api";
import { count, counted, day, roughly, score, sentence, short, toneOf } from "./format";
import { useKeys } from "./keys";
import { Badge, Choice, Pager, Pending } from "./parts";
import { accountLink, go, openAccount, type Place } from "./place";
import type { Alert, Alerts, Status, View } from "./types";

const PAGE = 50;
const MOST_EXPORTED = 100_000;
const VIEWS: View[] = ["open", "reviewed", "listed", "all"];
const SORTS = {
  score: "By score",
  transfers: "By transfers",
  counterparties: "By counterparties",
  last: "By last activity",
  reviewed: "By time of verdict",
};
const LEAST_SCORES = {
  "": "Any score",
  "0.5": "0.5 and up",
  "0.9": "0.9 and up",
  "0.99": "0.99 and up",
};

function useSettled<T>(value: T, milliseconds: number): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

export function useQueue(place: Place, revision: string) {
  const search = useSettled(place.search, 150);
  const page = Math.max(1, Math.floor(Number(place.page)) || 1);
  const { view, sort } = place;
  const query = { view, search, sort, "min-score": place.min, ascending: place.order === "up" };
  const answer = useApi<Alerts>(
    url("alerts", { ...query, offset: (page - 1) * PAGE, limit: PAGE }),
    revision,
  );
  const addresses = answer.data?.alerts.map((alert) => alert.account.address) ?? [];
  return { ...answer, loading: answer.loading || search !== place.search, query, page, addresses };
}

function Row({ alert, chosen }: { alert: Alert; chosen: boolean }) {
  const { account } = alert;
  const row = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (chosen) row.current?.scrollIntoView({ block: "nearest" });
  }, [chosen]);
  const words = account.review?.note || alert.reason;
  return (
    <li>
      <a ref={row} href={accountLink(account.address)} aria-current={chosen}>
        <bdi class="address" title={account.address}>
          {short(account.address)}
        </bdi>
        {account.status === "scored" ? (
          <span class={`score ${toneOf(account)}`}>{score(account.score)}</span>
        ) : (
          <Badge account={account} />
        )}
        {words && <bdi class="reason">{sentence(words)}</bdi>}
        <span class="facts">
          {counted(alert.transfers, "transfer")} ·{" "}
          {counted(alert.counterparties, "party", "parties")}
          {alert.last && ` · ${day(alert.last)}`}
        </span>
      </a>
    </li>
  );
}

export function Queue(props: {
  place: Place;
  counts: Status["counts"];
  queue: ReturnType<typeof useQueue>;
  complain: (error: Error) => void;
}) {
  const { place, counts, queue, complain } = props;
  const { data, addresses, page } = queue;
  const search = useRef<HTMLInputElement>(null);
  const filter = (change: Partial<Place>) => go({ ...change, page: "1" }, "replace");
  const turnTo = (to: number) => go({ page: String(to) }, "replace");

  // What to open once the list that was asked for has come.
  const [wanted, setWanted] = useState<"first" | "last" | "match">();
  useEffect(() => {
    if (queue.loading || !data) return;
    const address = addresses.at(wanted === "last" ? -1 : 0);
    if (wanted === "match" && !address && place.view !== "all") return filter({ view: "all" });
    if (wanted && address) openAccount(address);
    if (!address && page > 1) turnTo(Math.max(1, Math.ceil(data.total / PAGE)));
    setWanted(undefined);
  }, [queue.loading, data, wanted]);

  function move(by: 1 | -1) {
    const at = addresses.indexOf(place.account);
    const next = addresses[at < 0 ? 0 : at + by];
    if (next) return openAccount(next, "replace");
    if (!data || queue.loading || page + by < 1 || (page + by - 1) * PAGE >= data.total) return;
    turnTo(page + by);
    setWanted(by > 0 ? "first" : "last");
  }
  useKeys({ j: () => move(1), k: () => move(-1), "/": () => search.current?.select() });

  const exported = url("alerts", { ...queue.query, format: "csv", limit: MOST_EXPORTED });
  return (
    <aside class="queue" aria-label="Alerts">
      <nav class="tabs">
        {VIEWS.map((view) => (
          <button key={view} aria-pressed={place.view === view} onClick={() => filter({ view })}>
            {sentence(view)} <span class="soft">{roughly(counts[view])}</span>
          </button>
        ))}
      </nav>
      <div class="filters">
        <input
          ref={search}
          type="search"
          aria-label="Search"
          placeholder="Address, label or note"
          spellcheck={false}
          value={place.search}
          onInput={(event) => filter({ search: event.currentTarget.value })}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            setWanted("match");
            event.currentTarget.blur();
          }}
        />
        <Choice
          name="Sort"
          value={place.sort}
          options={SORTS}
          choose={(sort) => filter({ sort })}
        />
        <button
          aria-label="Reverse the order"
          onClick={() => filter({ order: place.order === "up" ? "down" : "up" })}
        >
          {place.order === "up" ? "↑" : "↓"}
        </button>
        <Choice
          name="Least score"
          value={place.min}
          options={LEAST_SCORES}
          choose={(min) => filter({ min })}
        />
      </div>
      <ol aria-busy={queue.loading}>
        {data?.alerts.map((alert) => (
          <Row
            key={alert.account.address}
            alert={alert}
            chosen={alert.account.address === place.account}
          />
        ))}
      </ol>
      {!data && <Pending error={queue.error} />}
      {data?.total === 0 && (
        <p class="empty">
          Nothing here{place.search && place.view !== "all" ? ". Enter searches all accounts" : ""}.
        </p>
      )}
      <footer>
        <button class="quiet" onClick={() => void download(exported, "alerts.csv").catch(complain)}>
          Export {(data?.total ?? 0) > MOST_EXPORTED ? `first ${count(MOST_EXPORTED)}` : "CSV"}
        </button>
        <Pager page={page} size={PAGE} total={data?.total ?? 0} turnTo={turnTo} />
      </footer>
    </aside>
  );
}
