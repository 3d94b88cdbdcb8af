// Modal dialogs. Any code can call openDialog(), and <Dialogs> in the layout shows the one that is open.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Store, useStore } from "../lib/store";
import { Form, type FormProps } from "./Form";

interface OpenDialog {
  id: number;
  title: string;
  content: ComponentChildren;
}

const current = new Store<OpenDialog | null>(null);
let lastId = 0;

export const closeDialog = () => current.set(null);

export function openDialog(title: string, content: ComponentChildren) {
  current.set({ id: ++lastId, title, content });
}

/** A form that closes its dialog after a successful submit, unless onSubmit has opened another dialog. */
export function DialogForm({ onSubmit, ...rest }: Omit<FormProps, "onCancel">) {
  const submit: FormProps["onSubmit"] = async (values) => {
    const own = current.value;
    await onSubmit(values);
    if (current.value === own) closeDialog();
  };
  return <Form {...rest} onSubmit={submit} onCancel={closeDialog} />;
}

/** Asks for confirmation before an action that cannot be undone. "verb" is the text of the confirming button. */
export function confirmThen(title: string, consequence: string, verb: string, act: () => Promise<unknown>) {
  openDialog(
    title,
    <DialogForm submit={verb} danger onSubmit={act}>
      <p>{consequence}</p>
    </DialogForm>,
  );
}

function Modal({ title, content }: OpenDialog) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} aria-labelledby="dialog-title" onCancel={closeDialog}>
      <h2 id="dialog-title">{title}</h2>
      {content}
    </dialog>
  );
}

export function Dialogs() {
  const shown = useStore(current);
  return shown && <Modal key={shown.id} {...shown} />;
}
