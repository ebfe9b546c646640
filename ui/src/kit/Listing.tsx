// A titled section of a page that holds a short, plain table.
import type { ReactNode } from "react";

interface Props {
  title: string;
  action?: ReactNode;
  headings: string[];
  /** Said in place of a table with no rows. */
  empty?: string;
  children: ReactNode[];
}

export function Listing({ title, action, headings, empty, children }: Props): ReactNode {
  return (
    <section>
      <header>
        <h2>{title}</h2>
        <span className="muted fill">{children.length}</span>
        {action}
      </header>
      {children.length === 0 ? (
        <p className="listing-empty">{empty}</p>
      ) : (
        <table className="listing" aria-label={title}>
          <thead>
            <tr>
              {headings.map((heading) => (
                <th key={heading} scope="col">
                  <span className={heading === "Actions" ? "unseen" : undefined}>{heading}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>{children}</tbody>
        </table>
      )}
    </section>
  );
}
