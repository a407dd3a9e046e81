/** Remembers the last few answers to a slow question whose answers never change. */
export class RecentValues<Value> {
  private readonly values = new Map<string, Value>();

  constructor(private readonly most: number) {}

  async of(key: string, find: () => Promise<Value>): Promise<Value> {
    const value = this.values.has(key) ? (this.values.get(key) as Value) : await find();
    this.values.delete(key);
    this.values.set(key, value);
    if (this.values.size > this.most) this.values.delete(this.values.keys().next().value!);
    return value;
  }
}
