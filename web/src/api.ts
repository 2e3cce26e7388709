import { useEffect, useState } from "preact/hooks";

const TOKEN_KEY = "chainsift-token";

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status = 0,
  ) {
    super(message);
  }
}

export const setToken = (token: string) => sessionStorage.setItem(TOKEN_KEY, token);

type Query = Record<string, string | number | boolean | undefined>;

export function url(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return `api/${path}?${new URLSearchParams(given.map(([k, v]) => [k, String(v)])).toString()}`;
}

export const accountUrl = (address: string, part: string, query?: Query) =>
  url(`accounts/${encodeURIComponent(address)}/${part}`, query);

async function request(target: string, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  const token = sessionStorage.getItem(TOKEN_KEY);
  if (token) headers.set("Authorization", `Bearer ${token}`);
  const response = await fetch(target, { ...init, headers }).catch(() => {
    throw new ApiError("The server does not answer. Is chainsift serve still running?");
  });
  if (response.ok) return response;
  const { error } = (await response.json().catch(() => ({ error: response.statusText }))) as {
    error: string;
  };
  throw new ApiError(error.charAt(0).toUpperCase() + error.slice(1), response.status);
}

export async function get<T>(target: string, signal?: AbortSignal): Promise<T> {
  return (await (await request(target, { signal })).json()) as T;
}

export async function post(target: string, body: object): Promise<void> {
  const headers = { "Content-Type": "application/json" };
  await request(target, { method: "POST", headers, body: JSON.stringify(body) });
}

export function save(blob: Blob, name: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// A plain link could not carry the token.
export async function download(target: string, name: string) {
  save(await (await request(target)).blob(), name);
}

interface Answer<T> {
  data?: T;
  error?: ApiError;
  loading: boolean;
}

// Asks again when the target or the revision changes, and keeps the old data meanwhile.
export function useApi<T>(target: string, revision: unknown = 0): Answer<T> {
  const asked = `${target} ${String(revision)}`;
  const [answer, setAnswer] = useState<{ asked?: string; data?: T; error?: ApiError }>({});
  useEffect(() => {
    const abort = new AbortController();
    get<T>(target, abort.signal).then(
      (data) => abort.signal.aborted || setAnswer({ asked, data }),
      (error: ApiError) => abort.signal.aborted || setAnswer({ asked, error }),
    );
    return () => abort.abort();
  }, [asked]);
  return { data: answer.data, error: answer.error, loading: answer.asked !== asked };
}
