import { Upload } from "lucide-react";
import { useRef } from "react";
import { Button } from "./button";
import { useDrop } from "./drag";

export function download(name: string, content: Blob) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Takes one file, dropped or chosen. */
export function FilePicker({ file, hint, onChange }: { file?: File; hint: string; onChange: (file: File) => void }) {
  const input = useRef<HTMLInputElement>(null);
  const take = (files: FileList | null) => files?.[0] && onChange(files[0]);
  return (
    <div {...useDrop("card row", (data) => take(data.files))}>
      <Button icon={Upload} onClick={() => input.current?.click()}>
        Choose a file
      </Button>
      <span className={file ? "strong clip" : "muted"}>{file?.name ?? hint}</span>
      <input ref={input} type="file" hidden onChange={(event) => take(event.target.files)} />
    </div>
  );
}
