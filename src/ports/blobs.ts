// The blob port: named bytes, as a folder or an S3 bucket keeps them. test/backend/blobs.ts holds each store to it.

export interface Blob {
  readonly bytes: Uint8Array;
  /** Differs for different content. It is the one that `put` and `list` give. */
  readonly etag: string;
}

export interface ListedBlob {
  readonly key: string;
  readonly etag: string;
  /** In milliseconds since 1970, by the store's clock. It may be rounded down to a second. */
  readonly modified: number;
}

export type Condition = { readonly ifAbsent: true } | { readonly ifMatch: string };

/**
 * Keys have slashes between their parts, and no part is empty, `.` or `..`. Reads see every write that has finished.
 * A store tries again where that may help, and then fails with "storage-unavailable", "storage-failed" or "unauthorized".
 */
export interface BlobStore {
  get(key: string): Promise<Blob | undefined>;
  /**
   * Atomic and durable. Resolves to the new etag, or to `undefined` if the condition does not hold. A write whose answer
   * was lost may have been made, whether this then fails or resolves to `undefined`.
   */
  put(key: string, bytes: Uint8Array, condition?: Condition): Promise<string | undefined>;
  /** Every key that begins with `prefix`, at any depth and in order, with the store's time. */
  list(prefix: string): Promise<{ readonly blobs: readonly ListedBlob[]; readonly now: number }>;
  /** A key that is absent is no error. */
  remove(key: string): Promise<void>;
}

/** Decrypts the data key of a stack under a KMS or Vault key. `url` is its secrets provider's, such as `awskms://alias/x`. */
export type UnwrapKey = (key: { readonly url: string; readonly encryptedKey: Uint8Array }) => Promise<Uint8Array>;

type StackName = { readonly project: string; readonly stack: string };

/** A team's bucket, as one user reaches it. */
export interface Bucket {
  readonly blobs: BlobStore;
  /** Who locks and history name. */
  readonly user: string;
  /** The machine or site that the user works from. */
  readonly host: string;
  readonly unwrapKey?: ((key: Parameters<UnwrapKey>[0], stack: StackName) => Promise<Uint8Array>) | undefined;
  /** Fails unless the user may remove, rename or encrypt the stack anew. It is asked first, so that none stops halfway. */
  readonly requireAdministrator?: ((stack: StackName) => Promise<void>) | undefined;
  /** How long a lock outlives its holder's last sign of life. 30 if absent. */
  readonly leaseSeconds?: number | undefined;
}
