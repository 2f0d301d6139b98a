import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from "react";
import { Failure } from "./notices";

type Props = {
  /** What `usePaginationFragment` returned. */
  pagination: {
    hasNext: boolean;
    isLoadingNext: boolean;
    loadNext: (count: number, options: { onComplete: (error: Error | null) => void }) => unknown;
  };
  /** Load as the button nears the screen, without waiting for a press. */
  onScroll?: boolean;
  children: ReactNode;
};

export function LoadMore({ pagination: { hasNext, isLoadingNext, loadNext }, onScroll, children }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  const [error, setError] = useState<Error | null>(null);

  function load() {
    if (isLoadingNext) return;
    setError(null);
    loadNext(20, { onComplete: setError });
  }

  const onNear = useEffectEvent(load);
  useEffect(() => {
    if (!onScroll || !button.current || isLoadingNext) return;
    const observer = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && onNear(), {
      rootMargin: "400px",
    });
    observer.observe(button.current);
    return () => observer.disconnect();
  }, [onScroll, hasNext, isLoadingNext, error]);

  if (error) return <Failure error={error} onRetry={load} />;
  if (!hasNext) return null;
  return (
    <button ref={button} className="more" onClick={load} aria-disabled={isLoadingNext}>
      {isLoadingNext ? "Loading…" : children}
    </button>
  );
}
