// Connection forms, and where their secrets go.
import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import MODEL from "../../crates/model/src/connection.rs?raw";
import { Failure } from "../src/backend/call";
import { flushKept } from "../src/backend/kept";
import type { Connection } from "../src/backend/model";
import { draftOf, formOf, NEW_DRAFT, problemsOf } from "../src/features/connections/draft";
import { SECRET_FIELDS } from "../src/features/connections/kinds";
import { catalog } from "./fixtures";
import { backend, choose, chooseFromMenu, click, findDialog, showOrders, showPage, user } from "./page";

function connection(location: string, options: Record<string, string> = {}, secrets: string[] = []): Connection {
  return { name: "lake", location, options, secrets, colour: "red", readOnly: true };
}

const S3 = connection("s3://b/w", { "s3.access-key": "id", "s3.path.style.access": "true" }, ["s3.secret-key"]);
const REST = { metastore: "rest", uri: "https://rest.test" };

async function fill(label: string, text: string) {
  await user.clear(await screen.findByLabelText(label));
  await user.paste(text);
}

test("the form treats as secret exactly what the backend does", () => {
  const listed = /SECRET_OPTIONS[^=]*= &\[([^\]]*)\]/.exec(MODEL)![1]!.match(/(?<=")[\w.-]+(?=")/g)!;
  expect(SECRET_FIELDS.map(({ option }) => option).sort()).toEqual(listed.sort());
});

test.each([
  connection("/data/odd "),
  S3,
  connection("s3://b/w", { "s3.profile": "work", "s3.region": "eu-west-1" }),
  connection("s3://b/w", { "s3.ambient-credentials": "true" }),
  connection("s3://b/w", { "lock.enabled": "a=b" }),
  connection("oss://b/w", { "fs.oss.endpoint": "e", "fs.oss.accessKeyId": "id" }, ["fs.oss.accessKeySecret"]),
  connection("gs://b/w", {}, ["gcs.credential"]),
  connection("abfss://c@a.dfs.core.windows.net/w", {}, ["azure.sas-token"]),
  connection("hdfs://h:8020/w", { "spark.connect.uri": "sc://s:1", "spark.connect.catalog": "p" }, [
    "spark.connect.token",
  ]),
  connection("w", { ...REST, "token.provider": "bear", "s3.access-key": "id" }, ["token", "s3.secret-key"]),
  connection("w", { ...REST, "token.provider": "dlf", "dlf.access-key-id": "id" }, ["dlf.access-key-secret"]),
  connection("w", REST),
  connection("s3://b/w", { ...S3.options, metastore: "hive", uri: "thrift://h:9083" }, S3.secrets),
])("opening and saving changes nothing: $location $options", (saved) => {
  expect(problemsOf(draftOf(saved))).toEqual({});
  expect(formOf(draftOf(saved))).toEqual({ connection: saved, secretValues: {}, replaces: "lake" });
});

test("choosing other credentials drops those of the earlier choice", () => {
  const draft = draftOf(S3);
  const form = formOf({ ...draft, values: { ...draft.values, "s3.secret-key": "typed" }, methods: { s3: 2 } });
  expect(form.connection.options).toEqual({ "s3.path.style.access": "true", "s3.ambient-credentials": "true" });
  expect([form.connection.secrets, form.secretValues]).toEqual([[], {}]);
});

test("a secret is refused wherever it would be saved in a file", () => {
  const problems = problemsOf({
    ...NEW_DRAFT,
    usesSpark: true,
    otherOptions: "token = abc",
    values: { "s3.endpoint": "https://ana:pw@s3.test", "spark.connect.uri": "sc://s:1/;token=abc" },
  });
  for (const field of ["otherOptions", "s3.endpoint", "spark.connect.uri"]) expect(problems[field]).toMatch(/secret/);
});

test("a new connection is checked, tested and saved, with its secret in one place only", async () => {
  backend.on({
    test_connection: () => ({ findings: ["Listed 2 databases."] }),
    save_connection: ({ connection }) => ({ ...connection, isSample: false }),
  });
  showPage();
  await click("button", "New connection…");
  await fill("Name", "lake");
  await fill("Warehouse URL", "bucket/w");
  await click("button", "Test connection");
  expect(screen.getByLabelText("Warehouse URL")).toHaveAccessibleDescription("Start it with s3://");
  expect(screen.getByLabelText("Warehouse URL")).toHaveFocus();
  expect(backend.requests("test_connection")).toEqual([]);

  await fill("Warehouse URL", "s3://b/w");
  await fill("Access key ID", "id");
  await fill("Secret access key", "hunter2");
  await click("button", "Test connection");
  await screen.findByText(/Listed 2 databases/);
  await click("checkbox", /^Path-style/);
  expect(screen.queryByText(/Listed 2 databases/)).toBeNull();
  await click("radio", "red");
  await click("checkbox", /^Read-only/);
  await click("button", "Connect");
  await screen.findByText("Saved connection lake");
  const secretValues = { "s3.secret-key": "hunter2" };
  expect(backend.requests("save_connection")).toEqual([{ connection: S3, secretValues, replaces: null }]);
  await flushKept();
  expect([...backend.states.values()].join()).toContain("lake");
  expect([...backend.states.values()].join()).not.toContain("hunter2");
});

test("a Hive Metastore asks for the options of the storage that its URL names", async () => {
  showPage();
  await click("button", "New connection…");
  await click("radio", "Hive Metastore");
  expect(screen.queryByRole("button", { name: /Credentials/ })).toBeNull();
  await fill("Warehouse URL", "abfss://c@a/w");
  await choose(/Credentials/, "Shared access signature");
  expect(screen.getByLabelText("SAS token")).toHaveAttribute("type", "password");
});

test("open tabs follow a renamed connection", async () => {
  backend.on({ save_connection: ({ connection }) => ({ ...connection, isSample: true }) });
  showOrders({ page: "schema" });
  await chooseFromMenu("treeitem", "sample", "Edit connection…");
  await fill("Name", "demo");
  await click("button", "Save");
  await waitFor(() => expect(backend.requests("describe_table").at(-1)?.table.catalog).toBe("demo"));
});

function lockSample() {
  let isLocked = true;
  const locked = () => Promise.reject(new Failure({ kind: "needsSecret", message: "It needs its secrets." }));
  backend.on({
    list_catalogs: () => [catalog("sample", { secrets: ["token"] })],
    list_databases: () => (isLocked ? locked() : ["sales"]),
    read_schemas: () => (isLocked ? locked() : []),
    unlock_catalog: () => ((isLocked = false), null),
  });
}

test("requests that lack a secret share one question, and then go through", async () => {
  lockSample();
  showOrders({ page: "schema" });
  await findDialog("Unlock sample");
  await waitFor(() => expect(backend.requests("read_schemas")).not.toEqual([]));
  expect(screen.getAllByRole("dialog", { hidden: true })).toHaveLength(1);
  await user.keyboard("abc{Enter}");
  await screen.findByRole("treeitem", { name: "orders" });
  expect(backend.requests("unlock_catalog")).toEqual([{ catalog: "sample", secretValues: { token: "abc" } }]);
});

test("once declined, a catalog asks again only when the user asks for it", async () => {
  lockSample();
  showPage();
  await click("button", "Not now");
  await screen.findByRole("treeitem", { name: "Unlock…" });
  const asked = backend.requests("list_catalogs").length;
  await click("button", "Refresh");
  await waitFor(() => expect(backend.requests("list_catalogs").length).toBeGreaterThan(asked + 1));
  await click("treeitem", "Unlock…");
  await findDialog("Unlock sample");
  await user.keyboard("abc{Enter}");
  await screen.findByRole("treeitem", { name: "orders" });
});
