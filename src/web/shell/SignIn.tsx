import { signIn } from "../api/session";
import { useTitle } from "../lib/hooks";
import { Field } from "../ui/Field";
import { Form, type FormValues } from "../ui/Form";
import { Notice } from "../ui/Notice";
import { Brand } from "./Brand";

export function SignIn({ refused }: { refused?: boolean }) {
  useTitle("Sign in");
  const submit = (values: FormValues) => {
    // Accept a pasted sign-in link as well as a bare token.
    signIn(values.text("token").replace(/^.*#token=/, ""));
    return Promise.resolve();
  };
  return (
    <main class="centered-page">
      <Brand />
      <div class="card stack">
        <h1>Sign in</h1>
        {refused && (
          <Notice alert tone="warn" title="That token is not valid">
            It may have expired, or been revoked.
          </Notice>
        )}
        <Form submit="Sign in" onSubmit={submit}>
          <Field secret required name="token" label="Token" hint="An administrator of the catalog can make you one." />
        </Form>
      </div>
    </main>
  );
}
