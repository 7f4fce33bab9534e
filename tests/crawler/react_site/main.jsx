// A client-rendered site: the page at /PATH shows the JSON at /api/PATH.
import { Suspense, use } from "react";
import { createRoot } from "react-dom/client";

const pageRequest = fetch(`/api${location.pathname}`).then((response) => response.json());

function Article() {
  const { title, paragraphs, links } = use(pageRequest);
  return (
    <main>
      <title>{title}</title>
      <h1>{title}</h1>
      {paragraphs.map((text) => <p key={text}>{text}</p>)}
      <nav>{links.map((href) => <a key={href} href={href}>{href}</a>)}</nav>
    </main>
  );
}

createRoot(document.getElementById("root")).render(
  <Suspense fallback={<p>Loading…</p>}>
    <Article />
  </Suspense>,
);
