// Node with nothing to do: the floor under any one-shot hook.
void 0;
