// How old the data on the page is. Each read reports here, so that the shell can say it once for all of them.
import { useEffect, useState } from 'preact/hooks';

export interface Report {
  readonly readAt?: Date;
  readonly error?: Error;
  readonly reload: () => void;
}

const reports = new Set<Report>();
const changes = new EventTarget();

export function useReport({ readAt, error, reload }: Report, isReported: boolean): void {
  useEffect(() => {
    if (!isReported || !readAt) return undefined;
    const report = { readAt, error, reload };
    reports.add(report);
    changes.dispatchEvent(new Event('change'));
    return () => {
      reports.delete(report);
      changes.dispatchEvent(new Event('change'));
    };
  }, [readAt, error, isReported]);
}

/** The oldest first. */
export function useReports(): Report[] {
  const [current, setCurrent] = useState<Report[]>([]);
  useEffect(() => {
    const follow = (): void => setCurrent([...reports].toSorted((a, b) => Number(a.readAt) - Number(b.readAt)));
    changes.addEventListener('change', follow);
    follow();
    return () => changes.removeEventListener('change', follow);
  }, []);
  return current;
}
