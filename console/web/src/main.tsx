import { render } from "preact";
import { useEffect } from "preact/hooks";
import { ActivityPage } from "./activity/page";
import { type Login, currentLogin, logOut, loginChanged } from "./api";
import { DataPage } from "./data/page";
import { useEvent, useQuery } from "./hooks";
import { LoginPage } from "./login";
import { Clipped } from "./parts";
import { PlanPage } from "./plan/page";
import { QueryPage } from "./query/page";

const titles = { query: "Query", plan: "Plan", activity: "Activity", data: "Data" };

function Pages({ login }: { login: Login }) {
  const [name = "", ...rest] = useEvent(window, "hashchange", () => location.hash.slice(1)).split("/");
  const page = Object.hasOwn(titles, name) ? (name as keyof typeof titles) : "query";
  useEffect(() => {
    document.title = `${titles[page]} · gpgo`;
  }, [page]);
  // The server closes the session of a page that it does not hear from.
  useQuery("SELECT 1", { every: 30_000 });
  return (
    <>
      <nav aria-label="Pages">
        <strong>gpgo</strong>
        {Object.entries(titles).map(([name, title]) => (
          <a href={`#${name}`} aria-current={name === page ? "page" : undefined}>
            {title}
          </a>
        ))}
        <span class="who">
          <Clipped text={`${login.role} in ${login.database}`} />
        </span>
        <button onClick={logOut}>Log out</button>
      </nav>
      {/* It stays, so that its statement runs on while the other pages watch it. */}
      <QueryPage hidden={page !== "query"} role={login.role} />
      {page === "plan" && <PlanPage key={rest.join()} source={rest[0]} id={Number(rest[1])} />}
      {page === "activity" && <ActivityPage />}
      {page === "data" && <DataPage />}
    </>
  );
}

function Console() {
  const login = useEvent(window, loginChanged, currentLogin);
  return login ? <Pages key={login.token} login={login} /> : <LoginPage />;
}

render(<Console />, document.getElementById("console")!);
