// What the editor makes of SQL as it is typed: statements, the tables that they touch, completions and charts.
import { expect, test } from "vitest";
import type { SqlScope } from "../src/backend/model";
import { firstChoice, plot } from "../src/features/sql/chartPoints";
import { droppedBy } from "../src/features/sql/mentions";
import { positionOfQuoted } from "../src/features/sql/positions";
import { suggest, type Catalogs } from "../src/features/sql/suggestions";
import { statementAt, statementsOf } from "../src/features/sql/tokens";
import { touchesOf } from "../src/features/sql/Touched";
import { column, HISTORY, ORDERS } from "./fixtures";

const ON_FIX: SqlScope = { catalog: "sample", database: "sales", checkout: { table: ORDERS, branch: "fix" } };

const KNOWN: Catalogs = {
  catalogs: () => Promise.resolve(["sample"]),
  databases: () => Promise.resolve(["sales", "web"]),
  tables: ({ database }) =>
    Promise.resolve({ sales: ["orders", "order", "net sales"], web: ["visits"] }[database] ?? []),
  columns: ({ table }, branch) => Promise.resolve([column(`${table}_on_${branch}`)]),
  refs: () => Promise.resolve({ ...HISTORY, branches: [{ ...HISTORY.branches[1]!, name: "ana's fix" }] }),
};

test.each([
  ["SELECT * FROM ‸", ["orders", "`order`", "`net sales`", "sales", "web", "sample"]],
  ["SELECT * FROM orders, web.v‸", ["visits"]],
  ["SELECT * FROM sample.‸", ["sales", "web"]],
  ["USE web; SELECT * FROM sales.`net ‸`", ["orders", "order", "net sales"]],
  ["USE web; UPDATE ‸", ["visits", "sales", "web", "sample"]],
  ["SELECT o.‸ FROM orders o JOIN web.visits v ON true", ["orders_on_fix"]],
  ["SELECT a, ‸ FROM orders@branch(b) JOIN web.visits ON true; SELECT 1 FROM x", ["orders_on_b", "visits_on_main"]],
  ["SELECT extract(year FROM ‸) FROM orders", ["orders_on_fix"]],
  ["SELECT * FROM orders@‸", ["branch", "tag"]],
  ["SELECT * FROM orders@branch(‸)", ["'ana''s fix'"]],
  ["SELECT * FROM orders@branch(main)@tag(a‸)", ["april"]],
  ["SELECT * FROM web.visits FOR VERSION AS OF '‸'", ["april"]],
  ["ALTER TABLE orders DROP BRANCH ‸", ["'ana''s fix'"]],
  ["SELECT 'FROM ‸", undefined],
  ["SELECT 1 -- FROM ‸", undefined],
])("completes %s", async (marked, expected) => {
  const found = await suggest(marked.replace("‸", ""), marked.indexOf("‸"), ON_FIX, KNOWN);
  const names = found?.options.filter(({ type }) => type !== "keyword" && type !== "function");
  expect(names?.map(({ apply, label }) => apply ?? label)).toEqual(expected);
});

test.each([
  ["UPDATE orders SET a = 1", ["write sales.orders fix"]],
  ["DELETE FROM `orders$branch_b` USING web.visits", ["write sales.orders b", "read web.visits main"]],
  [
    "INSERT OVERWRITE TABLE orders@branch(fix-eu) SELECT * FROM orders",
    ["write sales.orders fix-eu", "read sales.orders fix"],
  ],
  [
    "MERGE INTO orders o USING (SELECT * FROM a) s ON true WHEN MATCHED THEN UPDATE SET *",
    ["write sales.orders fix", "read sales.a main"],
  ],
  ["INSERT INTO products VALUES (1)", ["write sales.products refused"]],
  ["USE web; SELECT * FROM orders", ["read web.orders main"]],
  ["SELECT * FROM other.sales.orders", ["read other.sales.orders main"]],
  ["SELECT * FROM orders FOR VERSION AS OF 'april' o, b", ["read sales.orders april", "read sales.b main"]],
  ["WITH t AS (SELECT 1) SELECT 'FROM a', x IS DISTINCT FROM y FROM t -- FROM b", []],
  ["SELECT * FROM generate_series(1, 5) JOIN orders USING (id)", ["read sales.orders fix"]],
  ["ALTER TABLE orders ADD COLUMN a INT; ALTER TABLE orders DROP BRANCH b", ["write sales.orders fix"]],
  ["CREATE TABLE t (a INT) USING paimon; SHOW TABLES FROM web", []],
])("says what %s touches", (script, expected) => {
  const said = touchesOf(script, ON_FIX).map(
    ({ name, mention: { use, branch, past }, needsBranch }) =>
      `${use} ${name} ${needsBranch ? "refused" : (past ?? branch)}`,
  );
  expect(said).toEqual(expected);
});

test.each([
  ["SELECT 1; SELECT ‸';'; SELECT 3", "SELECT ';';"],
  ["SELECT 1;‸\nSELECT 2", "SELECT 1;"],
  ["SELECT 1; ‸\nSELECT 2", "SELECT 1;"],
  ["SELECT 1;\n‸SELECT 2", "SELECT 2"],
  ["SELECT 1;‸DELETE FROM t", "SELECT 1;"],
  ["SELECT 1;\n\n‸", "SELECT 1;"],
  ["SELECT 1 /* a /* b */ ; */ + ‸2; SELECT 3", "SELECT 1 /* a /* b */ ; */ + 2;"],
])("finds the statement at the cursor in %j", (marked, expected) => {
  const script = marked.replace("‸", "");
  const { from, to } = statementAt(script, marked.indexOf("‸"))!;
  expect(script.slice(from, to).trim()).toBe(expected);
});

test("a drop is recognised behind comments and quotes, and nothing else is", () => {
  const dropped = (text: string) => droppedBy(statementsOf(text)[0]!.tokens, ON_FIX);
  expect(dropped("-- tidy\ndrop table if exists `orders`")).toEqual(ORDERS);
  expect(dropped("DROP DATABASE other.web CASCADE")).toEqual({ catalog: "other", database: "web" });
  expect(dropped("ALTER TABLE orders DROP COLUMN a")).toBeNull();
});

test("an error with no position is placed at the name that it quotes, unless that is ambiguous", () => {
  const place = (text: string) => positionOfQuoted({ text, start: { line: 3, column: 5 } }, "No column 'amont'.");
  expect(place("UPDATE t SET amont = 'amont'")).toEqual({ line: 3, column: 18 });
  expect(place("UPDATE t\nSET amont = 0")).toEqual({ line: 4, column: 5 });
  expect(place("UPDATE t SET amont = u.amont")).toBeNull();
});

test("a chart of dates is a line in date order that keeps exact values and owns up to gaps", () => {
  const columns = [{ ...column("day", "DATE"), isNumeric: false }, column("total", "BIGINT")];
  const rows = [
    ["2026-05-02", "9007199254740993"],
    [null, "1"],
    ["2026-05-01", null],
  ];
  expect(plot(columns, { rows }, firstChoice(columns)!)).toEqual({
    points: [
      { x: new Date(Date.UTC(2026, 4, 1)), y: null, text: "NULL" },
      { x: new Date(Date.UTC(2026, 4, 2)), y: 2 ** 53, text: "9007199254740993" },
    ],
    leftOut: 1,
    hasRepeats: false,
  });
  expect(firstChoice([column("name")])).toBeNull();
});
