// The pages' only way to the server.

/** An error or a notice. */
export interface Failure {
  severity?: string;
  code?: string;
  message: string;
  detail?: string;
  hint?: string;
  where?: string;
  /** Counts characters from 1. */
  position?: number;
}

export class Refusal extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export function failureOf(error: unknown): Failure {
  if (error instanceof Refusal) return error.failure;
  return { message: "The server did not answer.", detail: String(error), hint: "Check that it is running, and try again." };
}

export interface Login {
  token: string;
  role: string;
  database: string;
}

export function currentLogin(): Login | null {
  return JSON.parse(sessionStorage.getItem("login") ?? "null") as Login | null;
}

/** The event on window that says that currentLogin has changed. */
export const loginChanged = "loginchanged";

function setLogin(login: Login | null) {
  sessionStorage.setItem("login", JSON.stringify(login));
  dispatchEvent(new Event(loginChanged));
}

async function post(path: string, body: BodyInit, signal?: AbortSignal): Promise<Response> {
  const headers = { Authorization: `Bearer ${currentLogin()?.token ?? ""}` };
  const response = await fetch(`api/${path}`, { method: "POST", headers, body, signal });
  if (response.ok) return response;
  if (response.status === 401) setLogin(null);
  const isOurs = response.headers.get("Content-Type") === "application/json";
  throw new Refusal(isOurs ? ((await response.json()) as Failure) : { message: await response.text() });
}

async function call<Answer>(path: string, request: object, signal?: AbortSignal): Promise<Answer> {
  const response = await post(path, JSON.stringify(request), signal);
  return (await response.json()) as Answer;
}

export async function logIn(role: string, password: string, database: string) {
  const { token } = await call<{ token: string }>("login", { role, password, database });
  setLogin({ token, role, database });
}

export async function logOut() {
  await call("logout", {}).catch(() => {}); // the server forgets an idle login by itself
  sessionStorage.clear();
  setLogin(null);
}

/** Runs one of the pages' own queries, beside whatever the editor is running. */
export function query<Row>(sql: string, params: (string | number)[] = [], signal?: AbortSignal): Promise<Row[]> {
  return call("query", { sql, params: params.map(String) }, signal);
}

export interface Column {
  name: string;
  kind: "number" | "time" | "text";
}

export type Cells = (string | null)[];

export interface RunEvent {
  pid?: number;
  columns?: Column[];
  rows?: Cells[];
  tag?: string;
  count?: number;
  notice?: Failure;
  error?: Failure;
  transaction?: "I" | "T" | "E";
}

/** Runs a script in the editor's session. If it is limited, the server leaves out the rows that a page could not hold. */
export async function* run(sql: string, limited: boolean): AsyncGenerator<RunEvent> {
  const response = await post("run", JSON.stringify({ sql, limited }));
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines) yield JSON.parse(line) as RunEvent;
  }
}

export function cancel(): Promise<unknown> {
  return call("cancel", {});
}

export function upload(file: File, signal: AbortSignal): Promise<unknown> {
  return post(`upload?${new URLSearchParams({ name: file.name })}`, file, signal);
}

export interface LoadOptions {
  schema: string;
  table: string;
  header: string;
  delimiter: string;
  decimal: string;
  dateOrder: string;
  encoding: string;
  sheet: string;
}

export interface Loaded {
  columns: [name: string, type: string][];
  created: boolean;
  rows: number;
  notices: string[];
}

export function load(options: LoadOptions, preview: boolean, signal: AbortSignal): Promise<Loaded> {
  return call("load", { ...options, preview }, signal);
}
