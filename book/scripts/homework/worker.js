// Runs the checker and Python away from the page. `checker/src/browser.rs` is the other side.

/** @typedef {{memory: WebAssembly.Memory, message: (length: number) => number, answer: () => number}} Judge */

/** @type {{sizes: Record<string, number>, harness: Record<string, string>}} */
const FILES = /* files */ { sizes: {}, harness: {} };
const total = Object.values(FILES.sizes).reduce((sum, size) => sum + size, 0);
let arrived = 0;

/** A server that compresses does not tell a file's size, so the build does. @param {string} name */
async function download(name) {
  const response = await fetch(name);
  if (!response.ok || !response.body) throw new Error(`${name}: ${response.status} ${response.statusText}`);
  const [reader, parts] = [response.body.getReader(), /** @type {BlobPart[]} */ ([])];
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    parts.push(read.value);
    postMessage({ share: Math.min((arrived += read.value.length) / total, 1) });
  }
  return new Blob(parts, { type: name.endsWith(".wasm") ? "application/wasm" : "" });
}

/** @returns {Promise<[Judge, (request: string) => string]>} */
async function load() {
  const names = Object.keys(FILES.sizes);
  const scripts = Promise.all(["./pyodide.js", "./pyodide.asm.js"].map((path) => import(path)));
  const [[{ loadPyodide }, runtime], ...files] = await Promise.all([scripts, ...names.map(download)]);
  const file = (/** @type {string} */ name) => files[names.indexOf(name)];
  // Pyodide gets what has just arrived, and can fetch nothing else.
  self.fetch = async (address) => new Response(file(String(address).split("/").pop() ?? ""));
  const indexURL = new URL(".", location.href).href;
  const pyodide = await loadPyodide({ indexURL, packageBaseUrl: indexURL, createPyodideModule: runtime.default, jsglobals: {} });
  await pyodide.loadPackage(indexURL + names.find((name) => name.endsWith(".whl")), { messageCallback: () => {} });
  for (const [name, code] of Object.entries(FILES.harness)) pyodide.FS.writeFile(name, code);
  const replies = pyodide.runPython("import jobs, json; lambda request: '\\n'.join(jobs.replies(json.loads(request)))");
  const { instance } = await WebAssembly.instantiate(await file("checker.wasm").arrayBuffer(), { host: { python } });
  postMessage({ isReady: true });
  return [/** @type {Judge} */ (instance.exports), replies];
}

/** @type {Judge} */
let judge;
/** @type {(request: string) => string} */
let replies;

/** @param {number} length */
function read(length) {
  // First, because it may grow the memory, which replaces the buffer.
  const start = judge.message(length);
  return new Uint8Array(judge.memory.buffer, start, length);
}

/** @param {string} text */
function write(text) {
  const bytes = new TextEncoder().encode(text);
  read(bytes.length).set(bytes);
}

/** The page keeps the time, since nothing here can interrupt Python. @param {number} length @param {number} seconds */
function python(length, seconds) {
  postMessage({ seconds });
  write(replies(new TextDecoder().decode(read(length))));
  postMessage({});
}

/** @param {unknown} error */
function fail(error) {
  postMessage({ failure: String(error instanceof Error ? error.message : error).trim().split("\n").pop() || "?" });
}

const loading = load().then((loaded) => ([judge, replies] = loaded), fail);

addEventListener("message", async ({ data }) => {
  if (!(await loading)) return;
  try {
    write(JSON.stringify(data));
    postMessage({ reply: JSON.parse(new TextDecoder().decode(read(judge.answer()))) });
  } catch (error) {
    fail(error);
  }
});
