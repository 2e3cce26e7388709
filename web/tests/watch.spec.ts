import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { test } from "./fixtures";

const ANVIL = join(
  import.meta.dirname,
  `../../.build/release/anvil/node_modules/@foundry-rs/anvil-linux-${process.arch.replace("x64", "amd64")}/bin/anvil`,
);
const address = (name: string) => `0x${createHash("sha1").update(name).digest("hex")}`;

// A real node on loopback, which mines each transaction at once.
class Anvil {
  // Scores depend on the gaps between transfers and on their hours, so the chain has its own clock.
  private time = 1704675600;
  private readonly process = spawn(
    ANVIL,
    `--host 127.0.0.1 --port 0 --chain-id 1 --auto-impersonate --timestamp ${this.time}`.split(" "),
  );
  readonly url = new Promise<string>((resolve, reject) => {
    let output = "";
    this.process.on("error", reject).stdout.on("data", (piece) => {
      const found = /Listening on (127\.0\.0\.1:\d+)\s/.exec((output += String(piece)));
      if (found) resolve(`http://${found[1]}`);
    });
  });

  async call(method: string, ...params: unknown[]) {
    const reply = await fetch(await this.url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    expect(await reply.json()).not.toHaveProperty("error");
  }

  async send(from: string, to: string, coins: number) {
    const wei = (amount: number) =>
      `0x${(BigInt(Math.round(amount * 1e6)) * 10n ** 12n).toString(16)}`;
    await this.call("evm_setNextBlockTimestamp", (this.time += 1500));
    await this.call("anvil_setBalance", from, wei(1000));
    await this.call("eth_sendTransactionSync", { from, to, value: wei(coins) });
  }

  stop() {
    this.process.kill();
  }
}

let node: Anvil;
test.beforeEach(() => (node = new Anvil()));
test.afterEach(() => node.stop());

test("a watch's page follows the chain, and its verdicts reach the watch", async ({
  page,
  chainsift,
}) => {
  const phisher = address("phisher");
  const row = page.getByRole("complementary").locator("li", { has: page.getByTitle(phisher) });
  const served = await chainsift.start(
    `watch store --rpc ${await node.url} --confirmations 0 --from-block 1 --poll 0.1 --threads 1`,
  );
  await page.goto(served);
  await expect(page.getByText("no transfer yet")).toBeVisible();

  // Strangers pay odd sums within hours, and all is swept away.
  let loot = 0;
  for (let victim = 1; victim <= 14; victim++) {
    const coins = Math.exp(2 * Math.sin(victim * victim) - 1);
    await node.send(address(`victim ${victim}`), phisher, coins);
    loot += coins;
    if (victim % 7) continue;
    await node.send(phisher, address("mule"), loot - 0.001);
    loot = 0;
  }
  await expect(row).toContainText("16 transfers");
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(phisher);

  // What is on screen follows the account, and a note that is being typed stays.
  await page.getByRole("button", { name: "Transfers" }).click();
  await page.getByLabel("Note").fill("Reported twice");
  await node.send(address("latecomer"), phisher, 0.4321);
  await expect(row).toContainText("17 transfers");
  await expect(page.getByRole("main")).toContainText("0.4321");
  await page.getByRole("button", { name: "Confirm", exact: true }).click();
  await expect(page.getByRole("status")).toContainText("Confirmed");
  await expect(row).toBeHidden();

  await node.send(address("last victim"), phisher, 1);
  await expect
    .poll(async () => (await page.request.get(`${served}api/metrics`)).text())
    .toContain('chainsift_alerts_total{type="listed-dealing"} 1\n');
  await page.goto(`${served}#view=reviewed`);
  await expect(row).toContainText("Reported twice");
});
