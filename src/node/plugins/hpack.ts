// HTTP/2's header compression (RFC 7541), as far as a gRPC client needs it, and for fields of any size.

/** The length in bits of each byte's Huffman code, and then of the end mark, in base 36. The codes follow from these. */
const CODE_LENGTHS =
  "dnsssssssoussussssssssusssssssss6aacd68baa8b8666555666666678f6cad67777777777777777777777878djde6f56565666577666567655677777fbeds" +
  "kmkkmmmnmnnnnnonoomnonnnnlmnmnnomlkmmnnlnmmolmnnllmlnmnnkmmmnmmnqqkjmnmpqqqrrqopjlqrrqrollqqsrrrkoklmllnmmppooqnqrqqrrrrrsrrrrrqu";
const END_MARK = 256;
/** The protocol's own fields, none of which is gRPC's. */
const STATIC_FIELDS = 61;
/** The most that fit in a table of the default size. A sender never names one that has dropped out. */
const MAX_REMEMBERED = 4096 / 32;

const lengths = Array.from(CODE_LENGTHS, (digit) => Number.parseInt(digit, 36));
const byLength = Array.from({ length: 31 }, (_, bits) => lengths.flatMap((own, byte) => (own === bits ? byte : [])));

function decodeHuffman(coded: Buffer): string {
  const plain = Buffer.allocUnsafe(Math.ceil((coded.length * 8) / 5));
  let size = 0;
  let bits = 0;
  // The code read so far, less the first code of its length.
  let rank = 0;
  for (let at = 0; at < coded.length; at++) {
    for (let shift = 7; shift >= 0; shift--) {
      rank = rank * 2 + (((coded[at] as number) >> shift) & 1);
      const bytes = byLength[++bits] as number[];
      if (rank >= bytes.length) {
        rank -= bytes.length;
        continue;
      }
      if (bytes[rank] === END_MARK) throw new Error("a header is damaged");
      plain[size++] = bytes[rank] as number;
      bits = rank = 0;
    }
  }
  if (bits > 7) throw new Error("a header is cut short");
  return plain.toString("latin1", 0, size);
}

export type Field = readonly [name: string, value: string];

/** Decodes one connection's header blocks, which must come in order. The protocol's own fields get an empty name. */
export function headerDecoder(): (block: Buffer) => Field[] {
  const remembered: Field[] = [];

  function fieldAt(index: number): Field {
    const field = index <= STATIC_FIELDS ? (["", ""] as const) : remembered[index - STATIC_FIELDS - 1];
    if (!field) throw new Error("a header refers to one that was never sent");
    return field;
  }

  return (block) => {
    let at = 0;
    function integer(prefixBits: number): number {
      const most = 2 ** prefixBits - 1;
      let value = block.readUInt8(at++) & most;
      for (let more = value === most, scale = 1; more; scale *= 128) {
        const byte = block.readUInt8(at++);
        value += (byte & 127) * scale;
        more = byte > 127;
      }
      return value;
    }
    function text(): string {
      const coded = block.readUInt8(at) > 127;
      const size = integer(7);
      if (!(at + size <= block.length)) throw new Error("a header is cut short");
      const bytes = block.subarray(at, at + size);
      at += size;
      return coded ? decodeHuffman(bytes) : bytes.toString("latin1");
    }

    const fields: Field[] = [];
    while (at < block.length) {
      const kind = block.readUInt8(at);
      if (kind >= 0x80) fields.push(fieldAt(integer(7)));
      // A new size for the table.
      else if (kind >> 5 === 1) integer(5);
      else {
        const remember = kind >= 0x40;
        const index = integer(remember ? 6 : 4);
        const field: Field = [index === 0 ? text() : fieldAt(index)[0], text()];
        fields.push(field);
        if (remember && remembered.unshift(field) > MAX_REMEMBERED) remembered.pop();
      }
    }
    return fields;
  };
}

/** Writes each field out in full. Names and values are ASCII, and shorter than 127 characters. */
export const encodeHeaders = (fields: readonly Field[]): Buffer =>
  Buffer.from(
    fields.map((field) => `\0${field.map((text) => String.fromCharCode(text.length) + text).join("")}`).join(""),
    "latin1",
  );
