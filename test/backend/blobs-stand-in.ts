// As much of S3 as the blob store uses, on loopback. `around(request, answer, response)` takes the place of each answer.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

const escaped = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const element = (name, content) => `<${name}>${content}</${name}>`;
const elements = (fields) =>
  Object.entries(fields)
    .map(([name, value]) => element(name, escaped(String(value))))
    .join("");

export const refusal = (status, Code, Message = "") => ({
  status,
  body: element("Error", elements({ Code, Message })),
});

export async function standInS3(onFinished) {
  const objects = new Map();
  const s3 = { objects, requests: [], ahead: 0, around: (_request, answer, _response) => answer() };

  function list(query) {
    const after = query.get("continuation-token") ?? "";
    const keys = [...objects.keys()].filter((key) => key.startsWith(query.get("prefix")) && key > after).sort();
    const contents = keys.slice(0, 1000).map((Key) => {
      const { etag, modified } = objects.get(Key);
      return element("Contents", elements({ Key, ETag: etag, LastModified: new Date(modified).toISOString() }));
    });
    const more = keys.length > 1000 ? { IsTruncated: true, NextContinuationToken: keys[999] } : { IsTruncated: false };
    return { body: element("ListBucketResult", elements(more) + contents.join("")) };
  }

  function answer({ method, headers, bucket, key, query, body }) {
    if (bucket !== "team") return refusal(404, "NoSuchBucket");
    if (key === "") return list(query);
    const old = objects.get(key);
    if (method === "DELETE") return { status: 204, removed: objects.delete(key) };
    if (method !== "PUT") return old ?? refusal(404, "NoSuchKey");
    if (headers["if-match"] && !old) return refusal(404, "NoSuchKey");
    if (headers["if-none-match"] ? old : headers["if-match"] && headers["if-match"] !== old.etag)
      return refusal(412, "PreconditionFailed");
    const etag = `"${createHash("md5").update(body).digest("hex")}"`;
    objects.set(key, { body, etag, modified: Date.now() + s3.ahead });
    return { etag };
  }

  const server = createServer(async (incoming, response) => {
    const { pathname, searchParams: query } = new URL(incoming.url, "http://stand-in");
    const [, bucket, ...parts] = pathname.split("/").map(decodeURIComponent);
    const { method, headers } = incoming;
    const request = { method, headers, bucket, key: parts.join("/"), query, body: await buffer(incoming) };
    s3.requests.push(request);
    const given = await s3.around(request, () => answer(request), response);
    if (!given) return;
    const date = new Date(Date.now() + s3.ahead).toUTCString();
    response.writeHead(given.status ?? 200, { date, ...(given.etag && { etag: given.etag }) }).end(given.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => void server.close().closeAllConnections();
  onFinished(stop);
  const endpoint = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(s3, { stop, endpoint });
}
