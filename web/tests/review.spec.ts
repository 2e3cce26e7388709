import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import type { Account } from "../src/types";
import { clickNode, graphNodes, test } from "./fixtures";

const subject = (page: Page) => page.getByRole("heading", { level: 2 });
const drawn = async (page: Page) => (await graphNodes(page)).length;

async function downloaded(page: Page, start: () => Promise<void>): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), start()]);
  return readFileSync(await download.path(), "utf8");
}

test("an alert is found, explored and cleared, and stays so after a kill", async ({
  page,
  chainsift,
}) => {
  chainsift.run("simulate --accounts 1200 --abnormal-share 0.12 --labelled-share 0.5 -o .");
  const given = "transfers.csv --labels labels.csv";
  chainsift.run(`train ${given} --trees 25 -o model`);
  const scores = (more = "") =>
    chainsift
      .run(`score ${given} --model model --json${more}`)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line) as Account & { reasons: string });
  const alert = scores().filter((row) => row.flagged && row.status === "scored")[2]!;

  await page.goto(await chainsift.start(`serve ${given} --model model`));
  await page.getByRole("searchbox").fill(alert.address.slice(4, 16).toUpperCase());
  await page.keyboard.press("Enter");
  await expect(subject(page)).toHaveText(alert.address);
  expect(page.url()).toContain(alert.address);
  await expect(page.locator(".reasons li").first()).toHaveText(alert.reasons.split("; ")[0]!, {
    ignoreCase: true,
  });

  await expect.poll(() => drawn(page)).toBeGreaterThan(1);
  const before = await graphNodes(page);
  // Some counterparty has others of its own.
  let clicks = 0;
  await expect(async () => {
    await clickNode(page, before[++clicks % before.length]!.id);
    await expect.poll(() => drawn(page), { timeout: 3000 }).toBeGreaterThan(before.length);
  }).toPass({ timeout: 30_000 });

  await page.getByLabel("Note").fill("A fundraiser, says its owner");
  await page.getByRole("button", { name: "Clear", exact: true }).click();
  await expect(page.getByRole("status")).toContainText("Cleared");
  await page.goto("about:blank");
  await chainsift.kill();

  const address = await chainsift.start(`serve ${given} --model model`);
  await page.goto(`${address}#view=reviewed`);
  await expect(subject(page)).toHaveText(alert.address);
  await expect(page.locator(".verdict p")).toContainText(/Cleared.*A fundraiser, says its owner/);

  const rows = scores(" --labels verdicts.csv");
  expect(rows.find((row) => row.address === alert.address)?.status).toBe("cleared");
  for (const row of rows.filter((_, i) => i % 40 === 0)) {
    const answer = await page.request.get(`${address}api/accounts/${row.address}`);
    expect(await answer.json()).toMatchObject({ score: row.score, flagged: row.flagged });
  }
  chainsift.run(`train ${given} --labels verdicts.csv --trees 5 -o again`);
});

test("token names, labels and notes show as text", async ({ page, chainsift }) => {
  const token = "<script>alert(1)</script>";
  const category = "<img src=x onerror=alert(2)>";
  const note = "</p><b>bold</b>";
  chainsift.write(
    "transfers.csv",
    `from,to,value,timestamp,token\nthief,me,5,2021-04-01,${token}\nme,<i>shop</i>,2,2021-04-02,${token}\n`,
  );
  chainsift.write("labels.csv", `address,label,category\nthief,1,${category}\n`);
  await page.goto(`${await chainsift.start("serve transfers.csv --labels labels.csv")}#account=me`);

  await expect(page.locator(".findings")).toContainText(`5 ${token}`);
  await expect(page.locator("summary")).toContainText(category);
  expect(await downloaded(page, () => page.keyboard.press("e"))).toContain(
    "&lt;script&gt;alert(1)",
  );
  await page.getByLabel("Note").fill(note);
  await page.getByRole("button", { name: "Confirm" }).click();
  await expect(page.locator(".verdict p")).toContainText(note);
  await page.getByRole("button", { name: "Transfers" }).click();
  await expect(page.getByRole("cell", { name: token })).toHaveCount(2);
  await page.getByRole("link", { name: "<i>shop</i>" }).click();
  await expect(subject(page)).toHaveText("<i>shop</i>");
  await expect(page.locator("body script, body img, body b")).toHaveCount(0);
});

test("a hub is folded, and a server with a token asks for it", async ({ page, chainsift }) => {
  const rows = Array.from({ length: 500 }, (_, i) => `payer${i},hub,${i + 1},${1_600_000_000 + i}`);
  chainsift.write("transfers.csv", ["from,to,value,timestamp", ...rows].join("\n"));
  chainsift.write("secret", "0123456789abcdef\n");
  await page.goto(
    `${await chainsift.start("serve transfers.csv --access-token-file secret")}#account=hub`,
  );
  await page.getByLabel("This server needs its token").fill("0123456789abcdef");
  await page.keyboard.press("Enter");

  const folded = async () => (await graphNodes(page)).find((node) => node.id === "fold hub")?.words;
  await expect(page.getByRole("img", { name: "Graph of 13 accounts" })).toBeVisible();
  expect(await folded()).toBe("488 more");
  await clickNode(page, "fold hub");
  await expect.poll(folded).toBe("480 more");
  await page.getByLabel("Expand an account").selectOption("hub");
  await expect.poll(folded).toBe("472 more");
});

test("the demo can be worked through by keyboard", async ({ page, chainsift }) => {
  await page.goto(await chainsift.start("demo --serve --method statistical"));
  const queue = page.getByRole("complementary").getByRole("link");
  await expect(subject(page)).toBeVisible();
  await expect(queue.first()).toHaveAttribute("aria-current", "true");
  const second = (await queue.nth(1).locator(".address").getAttribute("title"))!;
  await page.keyboard.press("j");
  await expect(subject(page)).toHaveText(second);

  await page.keyboard.press("4");
  await expect(page.getByRole("heading", { name: "Follow the money" })).toBeVisible();
  const graph = await downloaded(page, () => page.getByRole("button", { name: "GraphML" }).click());
  expect(graph).toContain(second);

  await page.keyboard.press("c");
  await expect(page.getByRole("button", { name: "Reviewed 1" })).toBeVisible();
  await expect(subject(page)).not.toHaveText(second);
  await page.getByRole("button", { name: "Reviewed 1" }).click();
  const csv = await downloaded(page, () =>
    page.getByRole("button", { name: "Export CSV" }).click(),
  );
  expect(csv.trim().split("\n").slice(1)).toEqual([
    expect.stringContaining(`${second},1,true,listed`),
  ]);

  await page.keyboard.press("t");
  await page.reload();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
});

// The drawing hears of its size late. The fixture fails the test on a script error.
test("the graph can be left at any moment", async ({ page, chainsift }) => {
  await page.goto(await chainsift.start("demo --serve --method statistical"));
  await expect(subject(page)).toBeVisible();
  for (let wait = 0; wait < 160; wait += 8) {
    await page.keyboard.press("1");
    await page.keyboard.press("j");
    await page.waitForTimeout(wait);
    await page.keyboard.press("4");
    await page.waitForTimeout(120);
  }
  await expect(page.getByRole("heading", { name: "Follow the money" })).toBeVisible();
});
