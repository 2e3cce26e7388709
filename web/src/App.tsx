import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { AccountView } from "./AccountView";
import { post, setToken, url, useApi } from "./api";
import { counted, sentence, short } from "./format";
import { SHORTCUTS, useKeys } from "./keys";
import { Pending } from "./parts";
import { go, openAccount, usePlace } from "./place";
import { Queue, useQueue } from "./Queue";
import type { Decision, Status } from "./types";

function useTheme(): [string, () => void] {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const [theme, setTheme] = useState(localStorage.getItem("chainsift-theme") ?? preferred);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const other = theme === "dark" ? "light" : "dark";
  return [
    theme,
    () => {
      localStorage.setItem("chainsift-theme", other);
      setTheme(other);
    },
  ];
}

function SignIn({ retry }: { retry: () => void }) {
  const field = useRef<HTMLInputElement>(null);
  const [tried, setTried] = useState(false);
  const submit = (event: Event) => {
    event.preventDefault();
    setToken(field.current?.value.trim() ?? "");
    setTried(true);
    retry();
  };
  return (
    <form class="card sign-in" onSubmit={submit}>
      <label for="token">{tried ? "That token was refused" : "This server needs its token"}</label>
      <input id="token" type="password" ref={field} pattern="\s*[!-~]+\s*" required autofocus />
      <button class="primary">Continue</button>
    </form>
  );
}

interface Notice {
  words: string;
  failed?: boolean;
  undo?: () => void;
}

function Workbench(props: { status: Status; theme: string; changed: () => void; edits: number }) {
  const { status, theme, changed, edits } = props;
  const place = usePlace();
  const verdicts = `${edits} ${status.rescoring}`;
  const queue = useQueue(
    place,
    `${verdicts} ${status.live && JSON.stringify([status.transfers, status.counts])}`,
  );
  // On a live ledger, the open account is read again only when its row in the queue changes.
  const row = status.live
    ? queue.data?.alerts.find((alert) => alert.account.address === place.account)
    : undefined;
  const revision = `${verdicts} ${row?.transfers} ${row?.account.score} ${row?.account.status}`;
  const [notice, setNotice] = useState<Notice>();
  const complain = (error: Error) => setNotice({ words: error.message, failed: true });

  useEffect(() => {
    const timer = setTimeout(() => setNotice(undefined), 8000);
    return () => clearTimeout(timer);
  }, [notice]);
  const first = queue.loading ? undefined : queue.addresses[0];
  useEffect(() => {
    if (!place.account && first) openAccount(first, "replace");
    document.title = place.account ? `${short(place.account)} · chainsift` : "chainsift";
  }, [place.account, first]);

  async function decide(address: string, verdict: Decision, note = "", category = "") {
    const at = queue.addresses.indexOf(address);
    const next = at < 0 ? undefined : (queue.addresses[at + 1] ?? queue.addresses[at - 1]);
    await post(url("verdicts"), { address, verdict, note, category });
    const done = { confirm: "Confirmed", clear: "Cleared", reopen: "Took back the verdict on" };
    const undo = () => void decide(address, "reopen").catch(complain);
    setNotice({
      words: `${done[verdict]} ${short(address)}`,
      undo: verdict === "reopen" ? undefined : undo,
    });
    changed();
    if (verdict === "reopen") go({ account: address }, "replace");
    else if (place.view === "open" && next) openAccount(next);
  }

  return (
    <div class="workbench">
      <Queue place={place} counts={status.counts} queue={queue} complain={complain} />
      <main>
        {place.account ? (
          <AccountView
            key={place.account}
            {...{ place, revision, theme, complain }}
            decide={(...verdict) => decide(place.account, ...verdict).catch(complain)}
          />
        ) : (
          <p class="empty">Choose an account, or paste an address into the search.</p>
        )}
      </main>
      {notice && (
        <div class={`notice ${notice.failed ? "failed" : ""}`} role="status">
          {notice.words}
          {notice.undo && <button onClick={notice.undo}>Take back</button>}
        </div>
      )}
    </div>
  );
}

export function App() {
  const [theme, switchTheme] = useTheme();
  const [edits, setEdits] = useState(0);
  const [polls, setPolls] = useState(0);
  const { data: status, error, loading } = useApi<Status>(url("status"), `${edits} ${polls}`);
  const changed = () => setEdits((before) => before + 1);
  const help = useRef<HTMLDialogElement>(null);
  useKeys({ t: switchTheme, "?": () => help.current?.showModal() });

  const unsettled = status?.rescoring ?? (error?.status === 0 || error?.status === 503);
  const pause = loading ? 0 : unsettled ? 1000 : status?.live ? 5000 : 0;
  useEffect(() => {
    const timer = pause ? setTimeout(() => setPolls(polls + 1), pause) : undefined;
    return () => clearTimeout(timer);
  }, [pause, polls]);

  return (
    <>
      <header class="top">
        <h1>
          <svg viewBox="0 0 20 20" aria-hidden="true">
            <path d="M2 4h16M5 10h10M8 16h4" />
          </svg>
          chainsift
        </h1>
        {status && (
          <p>
            {[
              sentence(status.chain),
              counted(status.transfers, "transfer"),
              counted(status.counts.all, "account"),
              status.record.method ? `${status.record.method} model` : "no model",
              status.record.data,
            ]
              .filter(Boolean)
              .join("  ·  ")}
          </p>
        )}
        {status?.rescoring && (
          <span class="badge service">
            {status.live ? "Scoring all accounts…" : "Rescoring with your verdicts…"}
          </span>
        )}
        <div class="tools">
          <button class="quiet" onClick={() => help.current?.showModal()}>
            Shortcuts
          </button>
          <button class="quiet" onClick={switchTheme}>
            {theme === "dark" ? "Light" : "Dark"} theme
          </button>
        </div>
      </header>
      {status ? (
        <Workbench {...{ status, theme, changed, edits }} />
      ) : error?.status === 401 ? (
        <SignIn retry={changed} />
      ) : (
        <Pending error={error} />
      )}
      <dialog ref={help} class="card" aria-label="Shortcuts">
        <dl>
          {SHORTCUTS.map(([keys, words]) => (
            <div key={keys}>
              <dt>
                <kbd>{keys}</kbd>
              </dt>
              <dd>{words}</dd>
            </div>
          ))}
        </dl>
        {status && <p class="soft">Verdicts are saved in {status.verdicts}.</p>}
        <button onClick={() => help.current?.close()}>Close</button>
      </dialog>
    </>
  );
}
