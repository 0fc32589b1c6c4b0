// The types of the values that a program passes between its resources.

export interface Output<T> {
  /** Derives a value. While this one is unknown, as in a preview, `callback` is not called. */
  apply<U>(callback: (value: T) => U): Output<Unwrap<U>>;
  /** A field or an item of the value. */
  get<K extends keyof NonNullable<T>>(key: K): Output<NonNullable<T>[K] | Extract<T, undefined>>;
}

/** A value, now or later, with outputs and promises anywhere in it. */
export type Input<T> = Nested<T> | Promise<Nested<T>> | Output<T>;
type Nested<T> = T extends object ? { readonly [K in keyof T]: Input<T[K]> } : T;

/** `T` with every output and promise in it replaced by its value. */
export type Unwrap<T> = 0 extends 1 & T
  ? T
  : T extends Output<infer U>
    ? U
    : T extends Promise<infer U>
      ? Unwrap<U>
      : T extends { readonly urn: Output<string> }
        ? T
        : T extends object
          ? { -readonly [K in keyof T]: Unwrap<T[K]> }
          : T;
