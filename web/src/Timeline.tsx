import { useState } from "preact/hooks";
import { amount, count, day, moment, roughly } from "./format";
import { Card } from "./parts";
import type { Explanation, Period } from "./types";

const [WIDTH, HEIGHT, LEFT, RIGHT] = [520, 168, 46, 512];
// The balance lies above, and transfers lie below, on both sides of an axis.
const [TOP, FLOOR, AXIS, REACH] = [8, 86, 122, 26];

export function Timeline({ all }: { all: Explanation }) {
  const [pointed, setPointed] = useState<Period>();
  const periods = all.timeline;
  const [first, last] = [periods[0], periods.at(-1)];
  if (!first || !last) return null;

  const start = Date.parse(first.time);
  const span = Date.parse(last.time) - start;
  const x = (period: Period) =>
    LEFT + 6 + (RIGHT - LEFT - 12) * (span === 0 ? 0.5 : (Date.parse(period.time) - start) / span);
  const high = Math.max(0, ...periods.map((period) => period.balance));
  const low = Math.min(0, ...periods.map((period) => period.balance));
  const y = (balance: number) => FLOOR - ((FLOOR - TOP) * (balance - low)) / (high - low || 1);
  const steps = `M${LEFT},${y(0)}${periods.map((p) => `H${x(p)}V${y(p.balance)}`).join("")}H${RIGHT}`;

  const flows = (p: Period): [number, number] =>
    all.asset ? [p.received, p.sent] : [p.transfers_in, p.transfers_out];
  const largest = Math.max(...periods.flatMap(flows)) || 1;
  const bar = (value: number) => (value > 0 ? Math.max(1.5, (REACH * value) / largest) : 0);
  const when = span < 3 * 86_400_000 ? moment : day;

  function point(event: PointerEvent) {
    const box = (event.currentTarget as SVGElement).getBoundingClientRect();
    const at = ((event.clientX - box.left) * WIDTH) / box.width;
    setPointed(periods.reduce((a, b) => (Math.abs(x(a) - at) <= Math.abs(x(b) - at) ? a : b)));
  }
  const size = all.asset ? amount : count;
  const readout = pointed
    ? `${when(pointed.time)}: +${size(flows(pointed)[0])} −${size(flows(pointed)[1])}` +
      (all.asset ? ` = ${amount(pointed.balance)}` : "")
    : low < -1e-9
      ? "Below zero: the input lacks some receipts"
      : all.asset?.unit;

  return (
    <Card
      title={all.asset ? "Balance and transfers" : "Transfers"}
      tools={<bdi class="soft">{readout}</bdi>}
    >
      <svg
        class="timeline"
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="img"
        aria-label={`Balance and transfers from ${day(first.time)} to ${day(last.time)}`}
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
      >
        {[...new Set([low, high])].map((level) => (
          <g key={level}>
            <path class="rule" d={`M${LEFT},${y(level)}H${RIGHT}`} />
            <text class="end" x={LEFT - 6} y={y(level) + 4}>
              {Math.abs(level) < 1e-9 * (high - low) ? "0" : roughly(level)}
            </text>
          </g>
        ))}
        <path class="area" d={`${steps}V${y(0)}Z`} />
        <path class="line" d={steps} />
        <path class="rule" d={`M${LEFT},${AXIS}H${RIGHT}`} />
        <path class="in" d={periods.map((p) => `M${x(p)},${AXIS}v${-bar(flows(p)[0])}`).join("")} />
        <path class="out" d={periods.map((p) => `M${x(p)},${AXIS}v${bar(flows(p)[1])}`).join("")} />
        {pointed && <path class="pointer" d={`M${x(pointed)},${TOP}V${AXIS + REACH}`} />}
        <text class="end" x={LEFT - 6} y={AXIS - 6}>
          in
        </text>
        <text class="end" x={LEFT - 6} y={AXIS + 14}>
          out
        </text>
        <text x={LEFT} y={HEIGHT - 3}>
          {when(first.time)}
        </text>
        <text class="end" x={RIGHT} y={HEIGHT - 3}>
          {when(last.time)}
        </text>
      </svg>
    </Card>
  );
}
