import { useState } from "preact/hooks";
import { accountUrl, useApi } from "./api";
import { amount, count, moment, short } from "./format";
import { Address, Card, Head, Pager, Party, Pending } from "./parts";
import type { Asset, Counterparties, Explanation, Transfers, Turnover } from "./types";

const PAGE = 50;
const TURNOVER = [">In", ">Received", ">Out", ">Sent"];

// Anyone can give a token any name, so its contract stands beside it.
function AssetName({ asset }: { asset: Asset }) {
  return (
    <span class="party">
      <bdi class="name">{asset.unit}</bdi>
      {asset.id !== "native" && asset.id !== asset.unit && (
        <bdi class="address soft" title={asset.id}>
          {short(asset.id, 4)}
        </bdi>
      )}
    </span>
  );
}

function TurnoverCells({ of }: { of: Turnover }) {
  const cells = [
    count(of.transfers_in),
    amount(of.received),
    count(of.transfers_out),
    amount(of.sent),
  ];
  return (
    <>
      {cells.map((cell, i) => (
        <td key={i} class={cell === "0" ? "number soft" : "number"}>
          {cell}
        </td>
      ))}
    </>
  );
}

export function TransferTable({ address, revision }: { address: string; revision: string }) {
  const [page, turnTo] = useState(1);
  const target = accountUrl(address, "transfers", { offset: (page - 1) * PAGE, limit: PAGE });
  const { data, error } = useApi<Transfers>(target, revision);
  if (!data) return <Pending error={error} />;
  const hashes = data.transfers.some((transfer) => transfer.hash);
  return (
    <Card
      title="Transfers, latest first"
      class="wide"
      tools={<Pager page={page} size={PAGE} total={data.total} turnTo={turnTo} />}
    >
      <table>
        <Head
          names={[
            "Time (UTC)",
            "Way",
            "Counterparty",
            ">Amount",
            "Asset",
            hashes ? "Transaction" : "",
          ]}
        />
        <tbody>
          {data.transfers.map((transfer, i) => (
            <tr key={i} class={transfer.poisoning ? "soft" : undefined}>
              <td>{moment(transfer.time)}</td>
              <td class={transfer.sent ? "out" : "in"}>{transfer.sent ? "Out" : "In"}</td>
              <td>
                <Party account={transfer.counterparty} />{" "}
                {transfer.poisoning && (
                  <span class="badge loss">poisoning: {transfer.poisoning}</span>
                )}
              </td>
              <td class="number" title={transfer.amount ?? undefined}>
                {transfer.amount === null ? "–" : amount(Number(transfer.amount))}
              </td>
              <td>
                <AssetName asset={transfer.asset} />
              </td>
              <td class="address hash">{transfer.hash}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

export function CounterpartyTables({ all, revision }: { all: Explanation; revision: string }) {
  const target = accountUrl(all.address, "counterparties", { asset: all.asset?.id, limit: 200 });
  const { data, error } = useApi<Counterparties>(target, revision);
  if (!data) return <Pending error={error} />;
  const shown = (part: number, whole: number) => (
    <span class="soft">{part < whole ? `The main ${part} of ${count(whole)}` : ""}</span>
  );
  return (
    <>
      {all.dealings.length > 0 && (
        <Card
          title="Direct dealings with listed accounts"
          class="wide"
          tools={shown(all.dealings.length, all.dealing_count)}
        >
          <table>
            <Head names={["Account", "Source", "Counts as", "Asset", ...TURNOVER]} />
            <tbody>
              {all.dealings.map((dealing, i) => (
                <tr key={i}>
                  <td>
                    <Party account={dealing.account} />
                  </td>
                  <td>
                    <bdi class="name">{dealing.account.label?.source}</bdi>
                  </td>
                  <td>
                    <span class={`badge ${dealing.bearing}`}>{dealing.bearing}</span>
                  </td>
                  <td>
                    <AssetName asset={dealing.asset} />
                  </td>
                  <TurnoverCells of={dealing} />
                </tr>
              ))}
            </tbody>
          </table>
        </Card>
      )}
      <Card
        title="Counterparties"
        class="wide"
        tools={shown(data.counterparties.length, data.total)}
      >
        <table>
          <Head names={["Account", ...TURNOVER]} />
          <tbody>
            {data.counterparties.map((party) => (
              <tr key={party.account.address}>
                <td>
                  <Party account={party.account} />
                </td>
                <TurnoverCells of={party} />
              </tr>
            ))}
          </tbody>
        </table>
      </Card>
      <Card title="Assets" class="wide" tools={shown(all.assets.length, all.asset_count)}>
        <table>
          <Head names={["Asset", ...TURNOVER]} />
          <tbody>
            {all.assets.map((asset) => (
              <tr key={asset.id}>
                <td>
                  <AssetName asset={asset} />
                </td>
                <TurnoverCells of={asset} />
              </tr>
            ))}
          </tbody>
        </table>
      </Card>
    </>
  );
}

export function PoisoningCard({ all }: { all: Explanation }) {
  const found = all.poisoning.look_alikes;
  if (found.length === 0) return null;
  return (
    <Card title="Address poisoning" class="wide" tools={<span class="soft">Adds no exposure</span>}>
      <table>
        <Head
          names={["Look-alike, and what it imitates", "Target", "Bait", ">Transfers", ">Then paid"]}
        />
        <tbody>
          {found.map((one, i) => (
            <tr key={i}>
              <td>
                <Address address={one.poisoner} each={40} />
                <br />
                <Address address={one.imitated} each={40} />
              </td>
              <td>
                {one.target === all.address ? "This account" : <Address address={one.target} />}
              </td>
              <td>{one.bait}</td>
              <td class="number">{count(one.transfers)}</td>
              <td class="number">{amount(one.paid)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}
