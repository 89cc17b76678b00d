import { useState } from "preact/hooks";
import { type Failure, failureOf, logIn } from "./api";
import { Note, Problem } from "./parts";

export function LoginPage() {
  const [failure, setFailure] = useState<Failure>();
  const [isWaiting, setWaiting] = useState(false);

  async function submit(form: HTMLFormElement) {
    const field = (name: string) => String(new FormData(form).get(name));
    setWaiting(true);
    await logIn(field("role"), field("password"), field("database")).catch((error) => setFailure(failureOf(error)));
    setWaiting(false);
  }

  return (
    <main class="login">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
      >
        <h1>gpgo</h1>
        <label>
          Role <input name="role" defaultValue="postgres" required autofocus autocomplete="username" autocapitalize="none" />
        </label>
        <label>
          Password <input name="password" type="password" autocomplete="current-password" />
        </label>
        <label>
          Database <input name="database" defaultValue="postgres" required autocapitalize="none" />
        </label>
        <button class="primary" disabled={isWaiting}>
          Log in
        </button>
        {failure && <Problem failure={failure} />}
        <Note>On the server's machine, its owner needs no password for a role that has none.</Note>
      </form>
    </main>
  );
}
