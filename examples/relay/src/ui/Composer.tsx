import { useState, type SubmitEvent } from "react";
import { Failure } from "./notices";

type Props = {
  label: string;
  action: string;
  autoFocus?: boolean;
  onSend: (text: string, idempotencyKey: string) => Promise<unknown>;
};

// Sending a draft again after a lost reply repeats its key, so zfeed creates nothing twice.
const draftOf = (text: string) => ({ text, key: crypto.randomUUID() });

export function Composer({ label, action, autoFocus, onSend }: Props) {
  const [draft, setDraft] = useState(() => draftOf(""));
  const [error, setError] = useState<Error>();

  function send(event: SubmitEvent) {
    event.preventDefault();
    setError(undefined);
    onSend(draft.text, draft.key).then(() => setDraft(draftOf("")), setError);
  }

  return (
    <form className="composer" onSubmit={send}>
      <input
        required
        aria-label={label}
        placeholder={label}
        autoFocus={autoFocus}
        value={draft.text}
        onChange={(event) => setDraft(draftOf(event.target.value))}
      />
      <button className="primary">{action}</button>
      <Failure error={error} />
    </form>
  );
}
