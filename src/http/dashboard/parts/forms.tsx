import { type Child, type FC, Fragment, type PropsWithChildren } from 'hono/jsx';
import { segment } from '../../../domain/paths.ts';
import { useViewer } from '../viewer.ts';

interface ActionProps {
  /** The last part of its path under /actions. */
  action: string;
  fields?: Record<string, string | undefined>;
}

interface FormProps extends ActionProps {
  id?: string;
  class?: string;
  /** The script leaves it to the browser. */
  leavesPage?: boolean;
}

export const AdminOnly: FC<PropsWithChildren> = ({ children }) =>
  useViewer().session?.role === 'admin' ? Fragment({ children }) : null;

export const ActionForm: FC<PropsWithChildren<FormProps>> = (props) => {
  const { session, here } = useViewer();
  return (
    <form
      method="post"
      action={`/actions/${props.action}`}
      id={props.id}
      class={props.class}
      data-action={props.leavesPage ? undefined : ''}
    >
      {Object.entries({ csrf: session?.csrf, back: here, ...props.fields }).map(
        ([name, value]) => value !== undefined && <input type="hidden" name={name} value={value} />,
      )}
      {props.children}
    </form>
  );
};

/** Acts on one press. */
export const ActionButton: FC<PropsWithChildren<ActionProps & { primary?: boolean }>> = (props) => (
  <ActionForm
    id={`${props.action}/${segment(Object.values(props.fields ?? {}).join())}`}
    action={props.action}
    fields={props.fields}
  >
    <button type="submit" class={props.primary ? 'primary' : undefined}>
      {props.children}
    </button>
  </ActionForm>
);

interface DialogProps extends ActionProps {
  /** Unique on the page, and tied to what it acts on, so that a refresh never turns an open dialog on another agent. */
  id: string;
  label: string;
  title: Child;
  confirm: string;
  danger?: boolean;
}

/** A button that asks first. */
export const ActionDialog: FC<PropsWithChildren<DialogProps>> = (props) => (
  <>
    <button type="button" id={`open-${props.id}`} popovertarget={props.id}>
      {props.label}
    </button>
    <dialog id={props.id} popover="auto" aria-labelledby={`title-${props.id}`}>
      <ActionForm action={props.action} fields={props.fields} class="body">
        <h3 id={`title-${props.id}`}>{props.title}</h3>
        {props.children}
        <div class="controls">
          <button type="button" popovertarget={props.id} popovertargetaction="hide">
            Cancel
          </button>
          <button type="submit" class={props.danger ? 'danger' : 'primary'}>
            {props.confirm}
          </button>
        </div>
      </ActionForm>
    </dialog>
  </>
);
