import { useState } from "preact/hooks";
import { accountUrl, download, useApi } from "./api";
import { ShareBar } from "./Exposure";
import { amount, count, fileName, moment, sentence, share } from "./format";
import { Address, Card, Choice, Head, Party, Pending } from "./parts";
import type { Ending, Explanation, Trace } from "./types";

const CHOICES = {
  direction: { forward: "Forward", backward: "Backward" },
  rule: { haircut: "Haircut", fifo: "First in, first out" },
  hops: { 1: "1 hop", 2: "2 hops", 3: "3 hops", 5: "5 hops", 10: "10 hops", 20: "20 hops" },
};

const kindOf = (end: Ending) =>
  end.cut_off ? "unknown" : end.ending === "labelled" ? "neutral" : "held";

function Results({ trace }: { trace: Trace }) {
  const words = new Map(trace.endings.map((end) => [end.ending, sentence(end.words)]));
  const largest = (part: number, whole: number) => (
    <span class="soft">{part < whole ? `The largest ${part} of ${count(whole)}` : ""}</span>
  );
  return (
    <>
      <Card
        title="Where the trace ends"
        class="wide"
        tools={largest(trace.ends.length, trace.end_count)}
      >
        <table>
          <Head names={["Account", "Outcome", ">Hop", ">Amount", ">Share"]} />
          <tbody>
            {trace.ends.map((end, i) => (
              <tr key={i}>
                <td>
                  <Party account={end.account} />
                </td>
                <td>{words.get(end.ending)}</td>
                <td class="number">{end.hop}</td>
                <td class="number">{amount(end.amount)}</td>
                <td class="number">{share(end.amount, trace.total)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Card>
      <Card
        title="Transfers followed"
        class="wide"
        tools={largest(trace.steps.length, trace.step_count)}
      >
        <table>
          <Head names={["Hop", "From", "To", "Time (UTC)", ">Traced", ">Of"]} />
          <tbody>
            {trace.steps.map((step, i) => (
              <tr key={i}>
                <td>{step.hop}</td>
                <td>
                  <Address address={step.from} />
                </td>
                <td>
                  <Address address={step.to} />
                </td>
                <td>{moment(step.time)}</td>
                <td class="number">{amount(step.traced)}</td>
                <td class="number soft">{amount(step.amount)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Card>
    </>
  );
}

export function TraceView(props: {
  all: Explanation;
  revision: string;
  complain: (error: Error) => void;
}) {
  const { all, revision, complain } = props;
  const [settings, setSettings] = useState({ direction: "forward", rule: "haircut", hops: "5" });
  const source = (format?: string) =>
    accountUrl(all.address, "trace", { ...settings, asset: all.asset?.id, limit: 25, format });
  const { data: trace, error } = useApi<Trace>(source(), revision);
  const name = `trace-${fileName(all.address)}.graphml`;
  const tools = (
    <>
      {(["direction", "rule", "hops"] as const).map((key) => (
        <Choice
          key={key}
          name={sentence(key)}
          value={settings[key]}
          options={CHOICES[key]}
          choose={(value) => setSettings({ ...settings, [key]: value })}
        />
      ))}
      <button onClick={() => void download(source("graphml"), name).catch(complain)}>
        GraphML
      </button>
    </>
  );
  return (
    <>
      <Card title="Follow the money" class="wide" tools={tools}>
        {!trace && <Pending error={error} />}
        {trace?.total === 0 && <p class="empty">Nothing moved that way in this asset.</p>}
        {trace && trace.total > 0 && (
          <ShareBar
            parts={trace.endings.map((end) => ({ kind: kindOf(end), amount: end.amount }))}
          />
        )}
        {trace?.endings.map((end) => (
          <div key={end.ending} class="share-row">
            <i class={kindOf(end)} />
            <span>{sentence(end.words)}</span>
            <span />
            <span class="number">{amount(end.amount)}</span>
            <strong class="number">{share(end.amount, trace.total)}</strong>
          </div>
        ))}
        {trace?.untimed && (
          <p class="soft">
            Transfers with no time are taken to come last: in order of block, or else all at once.
          </p>
        )}
      </Card>
      {trace && trace.total > 0 && <Results trace={trace} />}
    </>
  );
}
