// The blob port on S3, or on a store that speaks its protocol.
import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
  ServerSideEncryption,
} from "@aws-sdk/client-s3";
import { checkSize, MAX_FILE_BYTES } from "../../formats/limits.ts";
import { StackstepError } from "../../model/errors.ts";
import type { Blob, BlobStore, Condition, ListedBlob } from "../../ports/blobs.ts";
import { AWS_PARAMETERS, type AwsError, clientSettings, persistently, quietly, statusOf } from "./aws.ts";
import { checkKey, checkPrefix, isKey } from "./keys.ts";
import { bucketIn, type Environment, Parameters } from "./url.ts";

const PARAMETERS = [...AWS_PARAMETERS, "s3ForcePathStyle", "use_path_style", "accelerate", "ssetype", "kmskeyid"];
const CHECKSUMS = ["WHEN_SUPPORTED", "WHEN_REQUIRED"] as const;

const unquoted = (etag = "") => etag.replace(/^(W\/)?"|"$/g, "");
const isAbsent = (error: unknown) => (error as AwsError).name === "NoSuchKey";

function clientOf(parameters: Parameters, env: Environment): S3Client {
  const settings = clientSettings("S3", parameters, env);
  // Some other stores refuse the checksums that AWS's client sends by default.
  const byDefault = settings.endpoint && !env.AWS_REQUEST_CHECKSUM_CALCULATION ? "WHEN_REQUIRED" : undefined;
  const own = {
    forcePathStyle: parameters.flag("s3ForcePathStyle", "use_path_style", "hostname_immutable"),
    useAccelerateEndpoint: parameters.flag("accelerate"),
    requestChecksumCalculation: parameters.choice("request_checksum_calculation", CHECKSUMS) ?? byDefault,
    responseChecksumValidation: parameters.choice("response_checksum_validation", CHECKSUMS),
  };
  return quietly(() => new S3Client({ ...settings, ...own }));
}

class S3Store implements BlobStore {
  readonly #client: S3Client;
  readonly #bucket: string;
  readonly #prefix: string;
  readonly #subject: string;
  readonly #encryption;

  constructor(url: string, env: Environment) {
    const { bucket, prefix, query } = bucketIn(url);
    const parameters = new Parameters(query, PARAMETERS);
    this.#client = clientOf(parameters, env);
    [this.#bucket, this.#prefix, this.#subject] = [bucket, prefix, `The bucket s3://${bucket}`];
    this.#encryption = {
      ServerSideEncryption: parameters.choice("ssetype", Object.values(ServerSideEncryption)),
      SSEKMSKeyId: parameters.text("kmskeyid"),
    };
  }

  async get(key: string): Promise<Blob | undefined> {
    const object = this.#objectAt(key);
    return persistently(this.#subject, async () => {
      const reading = new AbortController();
      try {
        const answer = await this.#client.send(new GetObjectCommand(object), { abortSignal: reading.signal });
        checkSize(answer.ContentLength ?? 0, key, MAX_FILE_BYTES);
        return { bytes: (await answer.Body?.transformToByteArray()) ?? new Uint8Array(), etag: this.#etagIn(answer) };
      } catch (error) {
        if (isAbsent(error)) return undefined;
        reading.abort();
        throw error;
      }
    });
  }

  async put(key: string, bytes: Uint8Array, condition?: Condition): Promise<string | undefined> {
    const object = this.#objectAt(key);
    const wanted = condition && "ifMatch" in condition ? condition.ifMatch : undefined;
    const headers = wanted === undefined ? condition && { IfNoneMatch: "*" } : { IfMatch: `"${wanted}"` };
    return persistently(this.#subject, async () => {
      try {
        // Some stores, MinIO among them, take If-Match for true where there is no object.
        if (wanted !== undefined) await this.#client.send(new HeadObjectCommand(object));
        const command = new PutObjectCommand({ ...object, ...headers, ...this.#encryption, Body: bytes });
        return this.#etagIn(await this.#client.send(command));
      } catch (error) {
        const isGone = wanted !== undefined && (isAbsent(error) || (error as AwsError).name === "NotFound");
        if (isGone || (condition && statusOf(error) === 412)) return undefined;
        throw error;
      }
    });
  }

  async list(prefix: string): Promise<{ blobs: ListedBlob[]; now: number }> {
    checkPrefix(prefix);
    const blobs: ListedBlob[] = [];
    // MinIO refuses a prefix whose last part is a dot or two.
    const asked = prefix.replace(/(^|\/)\.\.?$/, "$1");
    const first = await this.#page(asked);
    for (let { page } = first; ; { page } = await this.#page(asked, page.NextContinuationToken)) {
      for (const { Key = "", ETag, LastModified } of page.Contents ?? []) {
        const key = Key.slice(this.#prefix.length);
        // Consoles make an object of each folder, whose name ends in a slash.
        if (isKey(key) && key.startsWith(prefix))
          blobs.push({ key, etag: unquoted(ETag), modified: LastModified?.getTime() ?? first.now });
      }
      if (!page.IsTruncated) return { blobs: blobs.sort((a, b) => (a.key < b.key ? -1 : 1)), now: first.now };
    }
  }

  async remove(key: string): Promise<void> {
    const object = this.#objectAt(key);
    await persistently(this.#subject, () =>
      this.#client.send(new DeleteObjectCommand(object)).catch((error) => isAbsent(error) || Promise.reject(error)),
    );
  }

  #objectAt(key: string) {
    checkKey(key);
    return { Bucket: this.#bucket, Key: this.#prefix + key };
  }

  #notS3(): StackstepError {
    return new StackstepError("storage-failed", `${this.#subject} does not answer as S3 does. Check its endpoint`);
  }

  #etagIn({ ETag }: { ETag?: string | undefined }): string {
    if (!ETag) throw this.#notS3();
    return unquoted(ETag);
  }

  #page(prefix: string, token?: string) {
    return persistently(this.#subject, async () => {
      const asked = { Bucket: this.#bucket, Prefix: this.#prefix + prefix, ContinuationToken: token };
      const command = new ListObjectsV2Command(asked);
      let now = Date.now();
      command.middlewareStack.add(
        (next) => async (request) => {
          const result = await next(request);
          now = Date.parse((result.response as { headers: { date?: string } }).headers.date ?? "") || now;
          return result;
        },
        { step: "deserialize" },
      );
      const page = await this.#client.send(command);
      const goesOn = page.NextContinuationToken && page.NextContinuationToken !== token;
      if (page.IsTruncated === undefined || (page.IsTruncated && !goesOn)) throw this.#notS3();
      return { page, now };
    });
  }
}

/** Lists one key, so that a wrong URL or a missing right shows at once. */
export async function openS3(url: string, env: Environment): Promise<BlobStore> {
  const store = new S3Store(url, env);
  await store.list(".pulumi/meta.yaml");
  return store;
}
