import type { ReactNode } from "react";

export function Loading() {
  return (
    <p className="notice loading" role="status">
      Loading…
    </p>
  );
}

export function Empty({ children }: { children: ReactNode }) {
  return <p className="notice">{children}</p>;
}

export function Failure({ error, onRetry }: { error?: Error | null; onRetry?: () => void }) {
  if (!error) return null;
  return (
    <p className="failure" role="alert">
      {error.message}
      {onRetry && <button onClick={onRetry}>Try again</button>}
    </p>
  );
}
