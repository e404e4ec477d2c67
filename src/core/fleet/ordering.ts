// Where a page of a sorted list starts.

/** An item's place: the value that it is sorted by, and then its unique name, which settles ties. */
export interface Place {
  readonly value: string | number | null;
  readonly name: string;
}

export interface Ordering {
  readonly sort: string;
  readonly descending: boolean;
  /** The last item of the page before. It need not exist any more. */
  readonly after: Place | undefined;
}

export interface Listing<Item> {
  readonly entries: readonly { readonly item: Item; readonly place: Place }[];
  /** How many match on all pages, if that was counted. */
  readonly total: number | undefined;
}
