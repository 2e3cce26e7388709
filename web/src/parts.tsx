// Small pieces that several views share.

import type { ComponentChildren } from "preact";
import { count, short, standingOf, toneOf } from "./format";
import { accountLink } from "./place";
import type { Account } from "./types";

export function Badge({ account }: { account: Account }) {
  return (
    <bdi class={`badge ${toneOf(account)}`} title={account.label?.source}>
      {standingOf(account)}
    </bdi>
  );
}

export function Address({ address, each }: { address: string; each?: number }) {
  return (
    <a class="address" href={accountLink(address)} title={address}>
      <bdi>{short(address, each)}</bdi>
    </a>
  );
}

export function Party({ account }: { account: Account }) {
  return (
    <span class="party">
      <Address address={account.address} />
      {toneOf(account) !== "plain" && <Badge account={account} />}
    </span>
  );
}

export function Card(props: {
  title: ComponentChildren;
  tools?: ComponentChildren;
  children: ComponentChildren;
  class?: string;
}) {
  return (
    <section class={`card ${props.class ?? ""}`}>
      <header>
        <h3>{props.title}</h3>
        {props.tools && <div class="tools">{props.tools}</div>}
      </header>
      {props.children}
    </section>
  );
}

// The head of a table. A name that starts with ">" is that of a column of numbers.
export function Head({ names }: { names: string[] }) {
  return (
    <thead>
      <tr>
        {names.map((name) => (
          <th key={name} class={name.startsWith(">") ? "number" : undefined}>
            {name.replace(/^>/, "")}
          </th>
        ))}
      </tr>
    </thead>
  );
}

export function Choice(props: {
  name: string;
  value: string;
  options: Record<string, string>;
  choose: (value: string) => void;
}) {
  return (
    <select
      aria-label={props.name}
      value={props.value}
      onChange={(event) => props.choose(event.currentTarget.value)}
    >
      {Object.entries(props.options).map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
}

export function Pager(props: {
  page: number;
  size: number;
  total: number;
  turnTo: (page: number) => void;
}) {
  const { page, size, total, turnTo } = props;
  const last = Math.min(total, page * size);
  return (
    <div class="pager">
      <span>
        {total === 0 ? "None" : `${count((page - 1) * size + 1)}–${count(last)} of ${count(total)}`}
      </span>
      <button aria-label="Previous page" disabled={page <= 1} onClick={() => turnTo(page - 1)}>
        ‹
      </button>
      <button aria-label="Next page" disabled={last >= total} onClick={() => turnTo(page + 1)}>
        ›
      </button>
    </div>
  );
}

export function Pending({ error }: { error?: Error }) {
  return error ? (
    <p class="empty" role="alert">
      {error.message}
    </p>
  ) : (
    <p class="empty waiting">Loading…</p>
  );
}
