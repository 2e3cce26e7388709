import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect, type Page } from "@playwright/test";
import type { Core } from "cytoscape";

const BINARY = join(import.meta.dirname, "../../.build/release/bin/chainsift");
const env = { ...process.env, GOMP_SPINCOUNT: "3000" };

// The real binary, in a folder of its own.
class Chainsift {
  private server?: ChildProcess;

  constructor(private readonly cwd: string) {
    mkdirSync(cwd, { recursive: true });
  }

  write(name: string, text: string) {
    writeFileSync(join(this.cwd, name), text);
  }

  run(line: string): string {
    return execFileSync(BINARY, line.split(" "), {
      cwd: this.cwd,
      env,
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  // Gives the page's address.
  start(line: string): Promise<string> {
    const server = spawn(BINARY, [...line.split(" "), "--port", "0"], { cwd: this.cwd, env });
    this.server = server;
    let output = "";
    return new Promise((resolve, reject) => {
      for (const stream of [server.stdout, server.stderr]) {
        stream.on("data", (piece) => {
          const found = /http:\/\/127\.0\.0\.1:\d+\//.exec((output += String(piece)));
          if (found) resolve(found[0]);
        });
      }
      server.on("error", reject).on("exit", () => reject(new Error(output)));
    });
  }

  async kill() {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
  }
}

// Every test also fails on a script error, a dialog, or a request to anything but its own server.
export const test = base.extend<{ chainsift: Chainsift }>({
  chainsift: async ({ page }, use, info) => {
    const mishaps: string[] = [];
    page.on("pageerror", (error) => mishaps.push(error.message));
    page.on("dialog", (dialog) => {
      mishaps.push(dialog.message());
      void dialog.dismiss();
    });
    page.on("request", (request) => {
      if (!/^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url())) mishaps.push(request.url());
    });
    const chainsift = new Chainsift(info.outputPath());
    await use(chainsift);
    await chainsift.kill();
    expect(mishaps).toEqual([]);
  },
});

// Where the graph's nodes are on its canvas. Cytoscape keeps its state on the element.
export function graphNodes(page: Page) {
  return page.locator(".canvas").evaluate((canvas) =>
    (canvas as unknown as { _cyreg: { cy: Core } })._cyreg.cy.nodes().map((node) => ({
      id: node.id(),
      words: String(node.data("words")),
      position: node.renderedPosition(),
    })),
  );
}

export async function clickNode(page: Page, id: string) {
  const node = (await graphNodes(page)).find((one) => one.id === id);
  expect(node, id).toBeDefined();
  await page.locator(".canvas").click({ position: node?.position });
}
