// The whole of one value, laid out for its type.
import { memo, useEffect, useRef, useState, type ReactNode } from "react";
import type { Column } from "../../backend/model";
import { formatCount, plural } from "../../kit/format";
import type { Value } from "../../kit/grid/source";
import { bytesOf, familyOf, hexDump, indentedJson, vectorOf } from "./values";

const MOST_CHARACTERS = 200_000;
const MOST_BYTES = 16_384;

export const Inspector = memo(function Inspector({ column, value }: { column: Column; value: Value }): ReactNode {
  if (value === null) return <p className="null">NULL</p>;
  const family = familyOf(column);
  const bytes = family === "bytes" ? bytesOf(value) : undefined;
  if (bytes) return <Bytes key={value} bytes={bytes} />;
  if (family === "vector") return <Vector elements={vectorOf(value)} />;
  const json = indentedJson(value);
  const size = value === "" ? "Empty text" : plural([...value].length, "character");
  return (
    <>
      {family === "text" && <p className="muted">{json ? `${size} of JSON, indented here` : size}</p>}
      <Content text={json ?? value} isCode={json !== undefined} />
    </>
  );
});

function Content({ text, isCode }: { text: string; isCode: boolean }): ReactNode {
  return (
    <>
      {text.length > MOST_CHARACTERS && (
        <p className="muted">The first {formatCount(MOST_CHARACTERS)} characters. Copying the cell takes them all.</p>
      )}
      <pre className={isCode ? "inspected code selectable" : "inspected selectable"}>
        {text.slice(0, MOST_CHARACTERS)}
      </pre>
    </>
  );
}

function Bytes({ bytes }: { bytes: Uint8Array<ArrayBuffer> }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [picture, setPicture] = useState<string>();
  useEffect(() => {
    function draw(image: ImageBitmap): void {
      const { width, height } = image;
      if (canvas.current) Object.assign(canvas.current, { width, height }).getContext("2d")?.drawImage(image, 0, 0);
      setPicture(`a picture of ${width} × ${height}`);
      image.close();
    }
    // Most bytes are no picture, and then there is only the dump.
    createImageBitmap(new Blob([bytes])).then(draw, () => undefined);
  }, [bytes]);

  const cut = bytes.length > MOST_BYTES && `the first ${formatCount(MOST_BYTES)} shown`;
  return (
    <>
      <p className="muted">{[plural(bytes.length, "byte"), picture, cut].filter(Boolean).join(", ")}</p>
      <canvas ref={canvas} className="inspected-picture" role="img" aria-label={picture} hidden={!picture} />
      <Content text={hexDump(bytes.subarray(0, MOST_BYTES))} isCode />
    </>
  );
}

function Vector({ elements }: { elements: string[] }): ReactNode {
  const norm = Math.sqrt(elements.reduce((sum, element) => sum + Number(element) ** 2, 0));
  const digits = String(elements.length).length;
  return (
    <>
      <p className="muted">
        {plural(elements.length, "dimension")}
        {Number.isFinite(norm) && `, norm ${Number(norm.toPrecision(6))}`}
      </p>
      <Content
        text={elements.map((each, index) => `${String(index + 1).padStart(digits)}  ${each}`).join("\n")}
        isCode
      />
    </>
  );
}
