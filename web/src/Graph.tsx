import { useEffect, useRef, useState } from "preact/hooks";
import { accountUrl, get, save } from "./api";
import { counted, fileName, score, short, standingOf } from "./format";
import { Network } from "./network";
import { Card, Party } from "./parts";
import type { Account, Counterparties, Explanation } from "./types";

export function GraphCard(props: {
  all: Explanation;
  theme: string;
  complain: (error: Error) => void;
}) {
  const { all, theme, complain } = props;
  const canvas = useRef<HTMLDivElement>(null);
  const network = useRef<Network>();
  const [accounts, setAccounts] = useState<Account[]>([]);
  const [chosen, setChosen] = useState<Account>();
  const [resets, setResets] = useState(0);

  async function expand(account: Account, more: boolean) {
    const drawn = network.current;
    setChosen(account);
    if (!drawn || (drawn.isExpanded(account.address) && !more)) return;
    const query = { asset: all.asset?.id, limit: drawn.nextLimit(account.address) };
    const found = await get<Counterparties>(accountUrl(account.address, "counterparties", query));
    if (drawn.drawing.destroyed()) return;
    drawn.expand(account, found.counterparties, found.total);
    setAccounts(drawn.accounts());
  }

  useEffect(() => {
    if (!canvas.current) return;
    const drawn = new Network(canvas.current, all, (...tap) => void expand(...tap).catch(complain));
    network.current = drawn;
    drawn.restyle();
    const main = all.counterparties.slice(0, drawn.nextLimit(all.address));
    drawn.expand(all, main, all.history.counterparties);
    setAccounts(drawn.accounts());
    setChosen(undefined);
    drawn.drawing.on("resize", () => drawn.fit());
    return () => drawn.drawing.destroy();
  }, [resets]);
  useEffect(() => network.current?.restyle(), [theme]);
  useEffect(() => void network.current?.put(all), [all]);

  function exportPicture() {
    const bg = getComputedStyle(document.documentElement).getPropertyValue("--card");
    const picture = network.current?.drawing.png({
      output: "blob",
      full: true,
      maxWidth: 2400,
      maxHeight: 2400,
      bg,
    });
    if (picture) save(picture, `graph-${fileName(all.address)}.png`);
  }

  const tools = (
    <>
      {/* The canvas is closed to keyboards and screen readers, so this does what a click does. */}
      <select
        aria-label="Expand an account"
        value=""
        onChange={(event) => {
          const account = accounts.find((one) => one.address === event.currentTarget.value);
          event.currentTarget.value = "";
          if (account) void expand(account, true).catch(complain);
        }}
      >
        <option value="">Expand…</option>
        {accounts.map((account) => (
          <option key={account.address} value={account.address}>
            {short(account.address, 4)} {standingOf(account)}
          </option>
        ))}
      </select>
      <button onClick={() => setResets(resets + 1)}>Reset</button>
      <button onClick={exportPicture}>PNG</button>
    </>
  );
  return (
    <Card title="Counterparties" class="graph" tools={tools}>
      <div
        class="canvas"
        ref={canvas}
        role="img"
        aria-label={`Graph of ${counted(accounts.length, "account")}`}
      />
      <footer>
        {chosen ? (
          <>
            <Party account={chosen} /> <span class="soft">score {score(chosen.score)}</span>
          </>
        ) : (
          <span class="soft">Click to expand; Ctrl and wheel to zoom</span>
        )}
        <span class="legend">
          {["listed", "flagged", "service", "cleared"].map((tone) => (
            <span key={tone} class={tone}>
              {tone}
            </span>
          ))}
        </span>
      </footer>
    </Card>
  );
}
