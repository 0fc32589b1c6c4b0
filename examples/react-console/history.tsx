import type { UpdateSummary } from "stackstep";

export const timeOf = (time: string) => new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });

export function History({ updates }: { updates: readonly UpdateSummary[] }) {
  return (
    <section>
      <h2>History</h2>
      {updates.length === 0 && <p>Nobody has deployed yet.</p>}
      <ol reversed start={updates[0]?.version}>
        {updates.map(({ version, kind, author, programInfo, status, started }) => (
          <li key={version}>
            <strong>{author}</strong>: {kind}
            {programInfo && ` with ${programInfo.name} ${programInfo.version ?? ""}`}, {status}{" "}
            <time>{timeOf(started)}</time>
          </li>
        ))}
      </ol>
    </section>
  );
}
