import { type ComponentProps, type ReactElement, type ReactNode, cloneElement, useId, useState } from "react";

interface FieldProps {
  label: string;
  hint?: ReactNode;
  children: ReactElement<ComponentProps<"input">>;
}

/** Gives one control a label and a hint. */
export function Field({ label, hint, children }: FieldProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, "aria-describedby": `${id}-hint` })}
      {hint && (
        <span id={`${id}-hint`} className="hint">
          {hint}
        </span>
      )}
    </div>
  );
}

type Control<Tag extends "input" | "select", Value> = Omit<ComponentProps<Tag>, "value" | "onChange"> & {
  value: Value;
  onChange: (value: Value) => void;
};

export function Input({ onChange, ...rest }: Control<"input", string>) {
  return <input autoComplete="off" spellCheck={false} onChange={(event) => onChange(event.target.value)} {...rest} />;
}

export function Search({ label, ...rest }: Control<"input", string> & { label: string }) {
  return <Input type="search" aria-label={label} placeholder={label} {...rest} />;
}

/** Splits text at its commas, but for those in brackets, as in `*.{csv,tsv}` or `coalesce(a, b)`. */
function splitList(text: string): string[] {
  const items = [""];
  let depth = 0;
  for (const character of text) {
    depth += Number("([{".includes(character)) - Number(")]}".includes(character));
    if (character === "," && depth <= 0) items.push("");
    else items[items.length - 1] += character;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}

/** Edits a list as text split by commas. What is being typed stands until the focus leaves. */
export function ListInput({ value, onChange, ...rest }: Control<"input", string[]>) {
  const [typed, setTyped] = useState<string>();
  const change = (text: string) => {
    setTyped(text);
    onChange(splitList(text));
  };
  return <Input value={typed ?? value.join(", ")} onChange={change} onBlur={() => setTyped(undefined)} {...rest} />;
}

/** A value, or a value and its label. */
export type Option = string | readonly [string, string];

/** A value that is not among the options is shown too, since a file may hold anything. */
export function Select({
  options,
  value,
  onChange,
  ...rest
}: Control<"select", string> & { options: readonly Option[] }) {
  const pairs = options.map((option) => (typeof option === "string" ? ([option, option] as const) : option));
  if (!pairs.some(([known]) => known === value)) pairs.unshift([value, value || "Choose…"]);
  return (
    <select value={value} onChange={(event) => onChange(event.target.value)} {...rest}>
      {pairs.map(([option, label]) => (
        <option key={option} value={option}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function Checkbox({ label, value, onChange, ...rest }: Control<"input", boolean> & { label: string }) {
  return (
    <label className="row">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} {...rest} />
      {label}
    </label>
  );
}

export function Suggestions({ id, values }: { id: string; values: string[] }) {
  return (
    <datalist id={id}>
      {[...new Set(values)].map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  );
}
