import { Component, createContext, Suspense, use, useMemo, useState, type ReactNode } from "react";
import { useLazyLoadQuery } from "react-relay";
import { commitLocalUpdate, type GraphQLTaggedNode, type OperationType } from "relay-runtime";
import { environment } from "../environment";
import { Failure, Loading } from "./notices";

const Attempt = createContext({ fetchKey: 0, reload() {} });

let attempts = 0;

/** Marks what Relay holds as stale, and returns a new fetch key, as Relay remembers a failure under the old. */
function beginAttempt() {
  commitLocalUpdate(environment, (store) => store.invalidateStore());
  return ++attempts;
}

/** Shows the loading and error states of the queries inside it. */
export function Loadable({ children }: { children: ReactNode }) {
  const [fetchKey, setFetchKey] = useState(beginAttempt);
  const attempt = useMemo(() => ({ fetchKey, reload: () => setFetchKey(beginAttempt()) }), [fetchKey]);
  return (
    <Attempt value={attempt}>
      <ErrorBoundary key={fetchKey} onRetry={attempt.reload}>
        <Suspense fallback={<Loading />}>{children}</Suspense>
      </ErrorBoundary>
    </Attempt>
  );
}

/** Runs a query afresh, once for each attempt of the nearest Loadable. */
export function useFreshQuery<T extends OperationType>(query: GraphQLTaggedNode, variables: T["variables"]) {
  // Not "network-only": under StrictMode that fetches again on every reveal, without end.
  return useLazyLoadQuery<T>(query, variables, { fetchKey: use(Attempt).fetchKey });
}

export const useReload = () => use(Attempt).reload;

class ErrorBoundary extends Component<{ children: ReactNode; onRetry: () => void }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  render() {
    const { error } = this.state;
    return error ? <Failure error={error} onRetry={this.props.onRetry} /> : this.props.children;
  }
}
