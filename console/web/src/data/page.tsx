import { useQuery } from "../hooks";
import { AllFollowers } from "./followers";
import { Load } from "./load";
import { type StoredTable, Tables, tablesSQL } from "./tables";

export function DataPage() {
  const tables = useQuery<StoredTable>(tablesSQL, { every: 30_000 });
  return (
    <main>
      <Load onLoaded={tables.reload} />
      <Tables answer={tables} />
      <AllFollowers />
    </main>
  );
}
