// Drives the pages in Chromium. regress/console/browser_test.go starts the server, and makes its tables and roles.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, afterEach, test } from "node:test";
import { type BrowserContextOptions, type Locator, type Page, chromium } from "playwright-core";

const url = process.env.CONSOLE_URL!;
const browser = await chromium.launch({ executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim() });
after(() => browser.close());

/** Has what no page should ever do. */
const faults: string[] = [];
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(faults.splice(0), []);
});

const passwords = { postgres: "admin", ann: "secret" };

async function open(options?: BrowserContextOptions): Promise<Page> {
  const page = await (await browser.newContext(options)).newPage();
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(`asked for ${request.url()}`));
  await page.goto(url);
  return page;
}

async function logIn(role: keyof typeof passwords, options?: BrowserContextOptions): Promise<Page> {
  const page = await open(options);
  await page.getByLabel("Role").fill(role);
  await page.getByLabel("Password").fill(passwords[role]);
  await page.keyboard.press("Enter");
  await sees(page.getByRole("textbox", { name: "SQL" }));
  return page;
}

const sees = (locator: Locator) => locator.first().waitFor();
const reads = (within: Page | Locator, text: string | RegExp) => sees(within.getByText(text).filter({ visible: true }));
const goTo = (page: Page, name: string) => page.getByRole("navigation").getByRole("link", { name }).click();
const press = (within: Page | Locator, name: string | RegExp) => within.getByRole("button", { name, exact: true }).click();
const section = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const rowWith = (within: Locator, hasText: string | RegExp) => within.getByRole("row").filter({ hasText });

async function type(page: Page, sql: string) {
  await page.getByRole("textbox", { name: "SQL" }).focus();
  await page.keyboard.press("Control+A");
  await page.keyboard.insertText(sql);
}

async function run(page: Page, sql: string, outcome: string | RegExp) {
  await type(page, sql);
  await page.keyboard.press("Control+Enter");
  await reads(page.getByRole("status"), outcome);
}

async function downloaded(page: Page, button: string): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return readFileSync(await download.path(), "utf8");
}

test("a wrong password is refused, and a login can be ended", async () => {
  const page = await open();
  await page.getByLabel("Password").fill("guess");
  await press(page, "Log in");
  await reads(page.getByRole("alert"), "password is wrong");
  await page.getByLabel("Password").fill(passwords.postgres);
  await press(page, "Log in");
  await press(page, "Log out");
  await sees(page.getByLabel("Password"));
});

for (const role of ["postgres", "ann"] as const) {
  test(`${role} browses, completes, scrolls, draws and downloads`, async () => {
    const page = await logIn(role);
    const schemas = page.getByRole("complementary");
    await schemas.getByText("sales").click();
    await reads(schemas, "region");
    assert.equal(await schemas.getByText("private").count(), role === "postgres" ? 1 : 0);

    await type(page, "select sales.");
    await page.keyboard.type("amo");
    await sees(page.getByRole("option", { name: "amount" }));

    await run(page, "select id, note from sales order by id", "SELECT 300000");
    await reads(page, "The first 100,000 of 300,000 rows");
    await page.getByRole("grid").press("End");
    await sees(page.getByRole("gridcell", { name: "100000", exact: true }));
    assert.ok((await page.getByRole("row").count()) < 100);
    assert.equal((await downloaded(page, "Run again and download all")).split("\r\n").length, 300_002);

    await run(page, "select day, sum(amount) from sales group by 1", "SELECT 30 ");
    await press(page, "Chart");
    await sees(page.getByRole("figure").locator("canvas"));
    await press(page, "Bars");
    await reads(page.getByRole("figure"), "sum");
  });

  test(`${role} watches a running plan, cancels it, and finds it in the history`, async () => {
    const page = await logIn(role);
    await run(page, "select pg_sleep(count(distinct note)) from sales", "Running for");
    await page.getByRole("link", { name: "Live plan" }).click();
    await reads(page.locator(".step", { hasText: "Seq Scan" }), "300,000");
    await goTo(page, "Query");
    await press(page, "Cancel");
    await reads(page.getByRole("alert"), "canceling statement");

    await goTo(page, "Activity");
    await sees(page.getByRole("figure", { name: "Memory" }).locator("canvas"));
    await rowWith(section(page, "Costliest statements in the history"), role).getByRole("link", { name: "pg_sleep" }).first().click();
    await reads(page.getByRole("alert"), "57014");
    await reads(page, "Gather Motion");
  });
}

test("an error is marked where it is", async () => {
  const page = await logIn("ann");
  await run(page, "select '😀😀',\n  '😀', missing from sales", "Failed");
  await reads(page.getByRole("alert"), "Line 2, column 9");
  assert.equal(await page.locator(".cm-lintRange-error").innerText(), "missing");
});

test("names and values stay text, on the page and in a spreadsheet", async () => {
  const page = await logIn("postgres");
  await reads(page.getByRole("complementary"), "<img src=x");
  await run(page, `select '<img src=x>' as "=a", '=1+1' b, -2 c, '@x' d, 'y;=z' e, '' f, null g`, "SELECT 1");
  assert.equal(await downloaded(page, "Download CSV"), `\ufeff"'=a",b,c,d,e,f,g\r\n<img src=x>,"'=1+1",-2,"'@x","y;=z","",\r\n`);
  for (const name of ["Query", "Plan", "Data"]) {
    await goTo(page, name);
    await reads(page, "<img src=x");
    assert.equal(await page.locator("img[src], b").count(), 0);
  }
});

test("a plan shows its costliest node, spills and skew", async () => {
  const page = await logIn("postgres");
  await run(
    page,
    "select max(n) from (select row_number() over (partition by amount / 100 order by repeat(note, 10)) n from sales) t",
    "SELECT 1",
  );
  await page.getByRole("link", { name: "See the plan" }).click();
  await reads(page.locator(".step", { hasText: "Redistribute Motion" }), "skew 3.0×");
  await reads(page.locator(".step"), /spilled \d/);
  await press(page, /^Costliest/);
  await page.keyboard.press("Enter");
  await reads(page.locator(".costliest"), "Actual Total Time");
});

test("a blocked statement names its blocker, and only some may cancel it", async () => {
  const [holder, ann] = [await logIn("postgres"), await logIn("ann")];
  await run(holder, "begin; lock sales", "In a transaction");
  await run(ann, "select count(*) from sales", "Waiting: lock");

  await goTo(ann, "Activity");
  await sees(rowWith(section(ann, "Running now"), /blocked by \d/));
  ann.once("dialog", (dialog) => dialog.accept());
  await press(rowWith(section(ann, "Running now"), "<insufficient privilege>"), /^End session/);
  await reads(ann.getByRole("alert"), "permission denied");

  await goTo(holder, "Activity");
  await sees(rowWith(section(holder, "Running now"), /blocks \d.*lock sales/));
  await press(rowWith(section(holder, "Running now"), "select count(*)"), /^Cancel/);
  await goTo(ann, "Query");
  await reads(ann.getByRole("alert"), "canceling statement");
  await goTo(holder, "Query");
  await run(holder, "rollback", "ROLLBACK in");
});

test("the Data page has sizes, segments, partitions and lags", async () => {
  const page = await logIn("postgres");
  await goTo(page, "Data");
  await reads(rowWith(section(page, "Tables"), "public.sales"), "300,000");
  await press(section(page, "Tables"), "public.lopsided");
  await reads(page.getByRole("dialog"), "3.0 times the average");
  await page.keyboard.press("Escape");
  await press(section(page, "Tables"), "public.events");
  await reads(rowWith(page.getByRole("dialog"), "events_1_prt_2"), "FROM (10) TO (20)");
  await page.keyboard.press("Escape");
  await reads(rowWith(section(page, "Materialized views"), "takings"), "incremental");
  await reads(rowWith(section(page, "Materialized views"), "unfilled"), "no rows until REFRESH");
  await reads(section(page, "Subscriptions"), "There is none");
  await reads(section(page, "Published tables"), "iceberg in");
  await reads(section(page, "Archive"), "up to");

  const ann = await logIn("ann");
  await goTo(ann, "Data");
  await reads(section(ann, "Archive"), "pg_monitor");
  await press(section(ann, "Tables"), "public.private");
  await reads(ann.getByRole("dialog"), "needs SELECT");
});

async function drop(page: Page, name: string, content: string) {
  await goTo(page, "Data");
  await reads(page, "Drop a CSV");
  await page.evaluate(
    ([name, content]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([content], name));
      document.querySelector(".drop")!.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    [name, content] as const,
  );
}

test("a dropped file is previewed and loaded, by a role that may", async () => {
  const trips = "day;fare;city\n01/02/2024;1,50;Oslo\n03/04/2024;12,25;Bergen\n";
  const page = await logIn("postgres");
  await drop(page, "My trips.csv", trips);
  await reads(page, "--date-order dmy");
  assert.equal(await page.getByLabel("Table", { exact: true }).inputValue(), "my_trips");
  await page.getByLabel("Table", { exact: true }).fill("trips");
  await page.getByLabel("--date-order").selectOption("dmy");
  await reads(page.getByRole("listitem").filter({ hasText: "fare" }), "numeric");
  await press(page, "Load");
  await reads(page, "Loaded 2 rows into public.trips");
  await sees(rowWith(section(page, "Tables"), "public.trips"));
  await goTo(page, "Query");
  await run(page, "select sum(fare), max(day) from trips", "SELECT 1");
  assert.deepEqual(await page.getByRole("gridcell").allInnerTexts(), ["13.75", "2024-04-03"]);

  const ann = await logIn("ann");
  await drop(ann, "mine.csv", "n\n1\n");
  await press(ann, "Load");
  await reads(ann.getByRole("alert"), "permission denied");
});

test("every page is reached by keyboard, and fits a narrow dark window", async () => {
  const page = await logIn("postgres", { viewport: { width: 380, height: 700 }, colorScheme: "dark" });
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(20, 23, 28)");
  await page.keyboard.press("Shift+Tab"); // from the editor, which does not keep the key
  for (const heading of ["Tables", "The last hour", "Recent statements"]) {
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.press("Enter");
    await sees(section(page, heading).locator("table, canvas"));
    assert.ok(
      await page.evaluate(() => [...document.querySelectorAll("html, main")].every((box) => box.scrollWidth <= box.clientWidth)),
      heading,
    );
  }
});

test("a page says so when the server does not answer", async () => {
  const page = await logIn("ann");
  await page.route("**/api/query", (route) => route.abort());
  await goTo(page, "Data");
  await reads(section(page, "Tables"), "Check that it is running");
  await page.unrouteAll();
  await press(section(page, "Tables"), "Try again");
  await reads(section(page, "Tables"), "public.sales");
});
