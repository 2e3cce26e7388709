// The drawing of counterparties. Money runs from left to right. Each expanded account shows its
// main counterparties, and folds the rest into one node.

import cytoscape, { type Core, type NodeSingular, type Position } from "cytoscape";
import { count, roughly, short, toneOf } from "./format";
import type { Account, Counterparty } from "./types";

const FIRST_SHOWN = 12;
const MORE_SHOWN = 8;
const MOST_SHOWN = 200;
const [COLUMN, ROW] = [165, 30];

const idOf = (address: string) => `account ${address}`;
// Which side of a node its words go on, where no edge runs.
const outward = ({ x }: Position) => (x < 0 ? "left" : x > 0 ? "right" : "");

function styleSheet(): cytoscape.StylesheetJson {
  const page = getComputedStyle(document.documentElement);
  const colour = (name: string) => page.getPropertyValue(`--${name}`).trim();
  const text = { color: colour("soft"), "font-size": 10.5, "font-family": colour("mono") };
  const backed = {
    "text-background-color": colour("card"),
    "text-background-opacity": 0.9,
    "text-background-padding": "1px",
  };
  return [
    {
      selector: "node",
      style: {
        ...text,
        ...backed,
        label: "data(words)",
        width: 15,
        height: 15,
        "text-valign": "bottom",
        "text-margin-y": 4,
        "text-wrap": "wrap",
      },
    },
    ...["listed", "flagged", "cleared", "service", "plain"].map((tone) => ({
      selector: `node[tone="${tone}"]`,
      style: { "background-color": colour(tone) },
    })),
    { selector: ".left, .right", style: { "text-valign": "center", "text-margin-y": 0 } },
    { selector: ".left", style: { "text-halign": "left", "text-margin-x": -5 } },
    { selector: ".right", style: { "text-halign": "right", "text-margin-x": 5 } },
    { selector: 'node[tone="service"]', style: { shape: "round-rectangle" } },
    { selector: 'node[tone="listed"]', style: { shape: "diamond", width: 20, height: 20 } },
    {
      selector: ".centre",
      style: { width: 28, height: 28, color: colour("ink"), "font-weight": "bold" },
    },
    {
      selector: ".fold",
      style: {
        "background-color": colour("card"),
        "border-width": 1.5,
        "border-style": "dashed",
        "border-color": colour("soft"),
      },
    },
    {
      selector: "node:selected",
      style: { "outline-width": 3, "outline-color": colour("accent"), "outline-offset": 1 },
    },
    {
      selector: "edge",
      style: {
        width: 1,
        "curve-style": "bezier",
        "line-color": colour("edge"),
        "target-arrow-color": colour("edge"),
        "arrow-scale": 0.8,
      },
    },
    {
      selector: "edge[words]",
      style: {
        ...text,
        ...backed,
        label: "data(words)",
        width: "data(width)",
        "target-arrow-shape": "triangle",
      },
    },
    { selector: "edge[^words]", style: { "line-style": "dashed" } },
  ];
}

export class Network {
  readonly drawing: Core;
  private readonly shown = new Map<string, number>();
  private largest = 0;

  constructor(
    container: HTMLElement,
    centre: Account,
    tap: (account: Account, isFold: boolean) => void,
  ) {
    this.drawing = cytoscape({
      container,
      minZoom: 0.15,
      maxZoom: 2.5,
      boxSelectionEnabled: false,
    });
    // The wheel scrolls the page, unless Ctrl is held or it is a pinch.
    container.addEventListener(
      "wheel",
      (event) => event.ctrlKey || event.stopImmediatePropagation(),
      true,
    );
    this.drawing.on("tap", "node", ({ target }: { target: NodeSingular }) =>
      tap(target.data("account") as Account, target.hasClass("fold")),
    );
    this.put(centre, { x: 0, y: 0 }).addClass("centre");
  }

  restyle() {
    this.drawing.style(styleSheet());
  }

  fit() {
    // The library reports a resize after a delay, even when the drawing has gone meanwhile.
    if (this.drawing.destroyed()) return;
    this.drawing.fit(undefined, 14);
    if (this.drawing.zoom() > 1.1) this.drawing.zoom(1.1).center();
  }

  accounts(): Account[] {
    return this.drawing.nodes("[tone]").map((node) => node.data("account") as Account);
  }

  isExpanded(address: string): boolean {
    return this.shown.has(address);
  }

  // How many counterparties the account should show after one more click.
  nextLimit(address: string): number {
    const now = this.shown.get(address);
    if (now !== undefined) return Math.min(MOST_SHOWN, now + MORE_SHOWN);
    return this.shown.size === 0 ? FIRST_SHOWN : MORE_SHOWN;
  }

  // Adds the account, or brings its colour and words up to date.
  put(account: Account, position: Position = { x: 0, y: 0 }): NodeSingular {
    const id = idOf(account.address);
    if (!this.drawing.hasElementWithId(id)) {
      this.drawing.add({ data: { id, words: "" }, position, classes: outward(position) });
    }
    const tone = toneOf(account);
    const named =
      account.label && tone !== "cleared" ? `\n${account.label.category.slice(0, 18)}` : "";
    const node = this.drawing.getElementById(id);
    node.data({ account, tone, words: short(account.address, 4) + named });
    return node;
  }

  expand(account: Account, parties: Counterparty[], total: number) {
    const hub = this.put(account).removeClass("left right");
    this.shown.set(account.address, parties.length);
    this.drawing.getElementById(`fold ${account.address}`).remove();
    for (const party of parties) this.largest = Math.max(this.largest, party.received, party.sent);
    const sides = parties.map((party) => {
      const lean = party.sent - party.received || party.transfers_out - party.transfers_in;
      return lean > 0 ? 1 : -1;
    });
    parties.forEach((party, i) => {
      const other = this.put(party.account, this.freePlace(hub, sides[i] ?? 1));
      this.link(other, hub, party.transfers_in, party.received);
      this.link(hub, other, party.transfers_out, party.sent);
    });
    if (total > parties.length) {
      const id = `fold ${account.address}`;
      const data = { id, account, words: `${count(total - parties.length)} more` };
      const side = sides.reduce((sum: number, one) => sum + one, 0) > 0 ? -1 : 1;
      const position = this.freePlace(hub, side);
      this.drawing.add({ data, position, classes: `fold ${outward(position)}` });
      this.drawing.add({ data: { source: hub.id(), target: id } });
    }
    this.fit();
  }

  private link(from: NodeSingular, to: NodeSingular, transfers: number, sum: number) {
    const id = JSON.stringify([from.id(), to.id()]);
    if (transfers === 0 || this.drawing.hasElementWithId(id)) return;
    const words = sum > 0 ? roughly(sum) : `${count(transfers)}×`;
    const width = 1 + 2.5 * Math.sqrt(sum / (this.largest || 1));
    this.drawing.add({ data: { id, source: from.id(), target: to.id(), words, width } });
  }

  // The nearest empty place in the next column, so that what is drawn already stays where it is.
  private freePlace(beside: NodeSingular, side: number): Position {
    const x = beside.position().x + side * COLUMN;
    const taken = this.drawing
      .nodes()
      .map((node) => node.position())
      .filter((place) => Math.abs(place.x - x) < COLUMN / 2);
    for (let i = 1; ; i++) {
      const y = beside.position().y + (i >> 1) * (i % 2 === 0 ? -ROW : ROW);
      if (taken.every((place) => Math.abs(place.y - y) >= ROW - 1)) return { x, y };
    }
  }
}
