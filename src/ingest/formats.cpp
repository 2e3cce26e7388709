#include "ingest/formats.h"

namespace chainsift {

constexpr std::string_view kUsualColumns =
    "from=from|fromaddress|addressfrom|sender|senderaddress|fromaddr|fromaccount|fromwallet|fromid|"
    "senderid|senderaccount|senderaccountid|senderwallet|sourceaddress|sourceaccount|sourceid|"
    "origacct|nameorig|txid1|source|src|payer "
    "to=to|toaddress|addressto|receiver|recipient|receiveraddress|recipientaddress|toaddr|"
    "toaccount|towallet|toid|receiverid|receiveraccount|receiveraccountid|receiverwallet|"
    "recipientid|targetaddress|targetaccount|targetid|destinationaddress|beneacct|namedest|txid2|"
    "target|destination|dst|dest|payee|beneficiary "
    "value=value|amount|quantity|qty|tokenvalue|tokenamount|txvalue|txamount|transferamount|"
    "baseamt|ethamount|ethvalue|btcamount|btcvalue "
    "timestamp=timestamp|unixtimestamp|blocktimestamp|blocktime|evtblocktime|utctimestamp|"
    "timestamputc|timestampms|unixtime|datetime|datetimeutc|date|dateutc|time|timeutc|txtime|"
    "txdate|transactiontime|transactiondate|trantimestamp|createdat|ts "
    "block=blocknumber|blockno|blockheight|blocknum|blockid|evtblocknumber|block "
    "hash=transactionhash|txhash|txnhash|evttxhash|hash|txid "
    "position=transactionindex|txindex "
    "status=receiptstatus|txreceiptstatus|success|status "
    "error=iserror|error|errcode|failed "
    "chain=chainid|blockchain";

namespace {

constexpr auto kTransaction = TransferKind::kTransaction;
constexpr auto kInternal = TransferKind::kInternal;
constexpr auto kTokens = TransferKind::kToken;
constexpr auto kBitcoin = ChainFamily::kBitcoin;
constexpr auto kTron = ChainFamily::kTron;
constexpr auto kEvm = ChainFamily::kEvm;
constexpr std::array<uint32_t, 3> kCsvCap = {5000};
constexpr std::array<uint32_t, 3> kApiCaps = {1000, 5000, 10000};

// clang-format off
constexpr Format kFormats[] = {
  // Bitcoin and its kin: a transaction, then its inputs and outputs.
  {"Esplora", "in.vin parent.status.confirmed",
   "hash=parent.txid index=in.vin from=prevout.scriptpubkeyaddress value=prevout.value coinbase=iscoinbase",
   8, {}, kOfAccount, {25, 50}, kBitcoin, Role::kInput},
  {"Esplora", "in.vout parent.status.confirmed",
   "hash=parent.txid index=in.vout to=scriptpubkeyaddress timestamp=parent.status.blocktime block=parent.status.blockheight",
   8, {}, kOfAccount, {25, 50}, kBitcoin, Role::kOutput},
  {"Esplora", "txid vin vout status.confirmed", "status=",
   8, {}, kOfAccount, {25, 50}, kBitcoin, Role::kSpend, {"vin", "vout"}},
  {"AWS Bitcoin", "in.inputs address", "hash=parent.hash index=in.inputs from=address",
   0, {}, 0, {}, kBitcoin, Role::kInput},
  {"AWS Bitcoin", "in.outputs address",
   "hash=parent.hash index=in.outputs to=address timestamp=parent.blocktimestamp block=parent.blocknumber coinbase=parent.iscoinbase",
   0, {}, 0, {}, kBitcoin, Role::kOutput},
  {"AWS Bitcoin", "hash inputs outputs iscoinbase date|lastmodified", "",
   0, {}, 0, {}, kBitcoin, Role::kSpend, {"inputs", "outputs"}},
  {"bitcoin-etl", "in.inputs", "hash=parent.hash index=in.inputs from=addresses",
   8, {}, 0, {}, kBitcoin, Role::kInput},
  {"bitcoin-etl", "in.outputs",
   "hash=parent.hash index=in.outputs to=addresses timestamp=parent.blocktimestamp block=parent.blocknumber coinbase=parent.iscoinbase",
   8, {}, 0, {}, kBitcoin, Role::kOutput},
  {"bitcoin-etl", "hash outputs iscoinbase|inputs", "",
   8, {}, 0, {}, kBitcoin, Role::kSpend, {"inputs", "outputs"}},
  {"Blockchair inputs", "spendingtransactionhash spendingindex recipient isfromcoinbase",
   "hash=spendingtransactionhash index=spendingindex from=recipient to=",
   8, {}, 0, {}, kBitcoin, Role::kInput},
  {"Blockchair outputs", "transactionhash index recipient isfromcoinbase", "index=index coinbase=isfromcoinbase",
   8, {}, 0, {}, kBitcoin, Role::kOutput},
  {"Mt.Gox trades", "source target tradeid bitcoins", "hash=tradeid value=bitcoins",
   0, {}, 0, {}, std::nullopt},

  // Tron.
  {"TronGrid transactions", "txid rawdata.contract.parameter.value.toaddress",
   "from=rawdata.contract.parameter.value.owneraddress to=rawdata.contract.parameter.value.toaddress "
   "value=rawdata.contract.parameter.value.amount token=rawdata.contract.parameter.value.assetname "
   "status=ret.contractret timestamp=blocktimestamp|rawdata.timestamp",
   6, kTransaction, kOnePerHash | kOfAccount, {}, kTron},
  {"TronGrid transactions", "txid rawdata|internaltxid", "", 6, {}, 0, {}, kTron, Role::kOther},
  {"TronGrid TRC-20", "transactionid tokeninfo from to",
   "hash=transactionid token=tokeninfo.address symbol=tokeninfo.symbol decimals=tokeninfo.decimals type=type",
   6, kTokens, kOfAccount, {}, kTron},
  {"Tronscan transfers", "transferfromaddress transfertoaddress amount",
   "from=transferfromaddress to=transfertoaddress token=tokeninfo.tokenid|tokenname symbol=tokeninfo.tokenabbr "
   "decimals=tokeninfo.tokendecimal status=contractret",
   6, kTransaction, kOfAccount, {}, kTron},
  {"Tronscan CSV", "txnhash time result tokensymbol",
   "value=amount|amounttokenid token=token|tokensymbol symbol=tokensymbol status=result",
   0, kTransaction, kOfAccount, {10000}, kTron},
  {"Tronscan TRC-20", "transactionid quant blockts",
   "hash=transactionid value=quant timestamp=blockts token=contractaddress symbol=tokeninfo.tokenabbr "
   "decimals=tokeninfo.tokendecimal status=contractret|finalresult type=tokeninfo.tokentype call-type=eventtype",
   6, kTokens, kOfAccount, {}, kTron},

  // Etherscan and its siblings. The status in their full exports is blank or 0 for success.
  {"Etherscan internal CSV", "valuein valueout txto|parenttxfrom",
   "to=txto|to value=valuein value-out=valueout created=contractaddress status= error=status type=type",
   0, kInternal, kOfAccount, kCsvCap},
  {"Etherscan CSV", "valuein valueout",
   "value=valuein value-out=valueout created=contractaddress status= error=status",
   0, kTransaction, kOnePerHash | kOfAccount, kCsvCap},
  {"Etherscan token page", "fromnametag tonametag token", "token=tokencontract symbol=tokensymbol|token nft-id=tokenid",
   0, kTokens, kOfAccount | kPage},
  {"Etherscan internal page", "fromnametag tonametag parenttransactionhash",
   "hash=parenttransactionhash type=type", 0, kInternal, kOfAccount | kPage},
  {"Etherscan page", "fromnametag tonametag txnfee", "",
   0, kTransaction, kOnePerHash | kOfAccount | kPage},
  {"Etherscan filter", "fromnametag tonametag asset type", "timestamp=datetime|age symbol=asset type=type",
   0, kTransaction, kOfAccount | kPage},
  {"Etherscan page of one token", "fromnametag tonametag transactionhash|txhash", "nft-id=tokenid",
   0, kTokens, kPage},
  {"Etherscan token CSV", "txhash|transactionhash unixtimestamp from contractaddress tokenname|tokensymbol",
   "token=contractaddress symbol=tokensymbol nft-id=tokenid", 0, kTokens, kOfAccount, kCsvCap},
  {"Etherscan CSV of one token", "txhash|transactionhash unixtimestamp from quantity|tokenid", "nft-id=tokenid",
   0, kTokens, 0, kCsvCap},
  {"Etherscan API tokens", "hash timestamp from contractaddress tokendecimal|tokenid",
   "token=contractaddress symbol=tokensymbol decimals=tokendecimal nft-id=tokenid index=logindex",
   18, kTokens, kOfAccount, kApiCaps},
  // Its traceId tells only a call's depth, so it neither names a call nor says what lies beneath one.
  {"Etherscan API internal", "timestamp from iserror contractaddress traceid|calltype|errcode",
   "created=contractaddress index=index type=type call-type=calltype position=",
   18, kInternal, kOfAccount, kApiCaps},
  {"Etherscan API", "hash timestamp blocknumber from iserror|txreceiptstatus|confirmations", "created=contractaddress",
   18, kTransaction, kOnePerHash | kOfAccount, kApiCaps},

  // Blockscout.
  {"Blockscout filter", "txhash fromaddress tokencontractaddresshash",
   "created=createdcontractaddress token=tokencontractaddresshash symbol=tokensymbol token-value=tokenvalue nft-id=tokenid"},
  {"Blockscout tokens", "txhash fromaddress tokencontractaddress tokenstransferred",
   "value=tokenstransferred token=tokencontractaddress symbol=tokensymbol decimals=tokendecimals type=type",
   18, kTokens, kOfAccount, {10000}},
  {"Blockscout internal", "txhash fromaddress unixtimestamp calltype",
   "created=contractaddress index=index type=type call-type=calltype", 18, kInternal, kOfAccount, {10000}},
  {"Blockscout transactions", "txhash fromaddress unixtimestamp fee errcode", "created=contractaddress type=type",
   18, kTransaction, kOnePerHash | kOfAccount, {10000}},
  {"Blockscout API tokens", "from.hash token.address|token.addresshash",
   "from=from.hash to=to.hash value=total.value token=token.addresshash|token.address symbol=token.symbol "
   "decimals=total.decimals|token.decimals nft-id=total.tokenid index=logindex type=token.type", 18, kTokens, kOfAccount},
  {"Blockscout API internal", "from.hash transactionhash value success",
   "from=from.hash to=to.hash created=createdcontract.hash index=index type=type", 18, kInternal, kOfAccount},
  {"Blockscout API", "from.hash hash value",
   "from=from.hash to=to.hash created=createdcontract.hash position=position", 18, kTransaction, kOnePerHash | kOfAccount},

  // Indexing services.
  {"Alchemy transfers", "blocknum category rawcontract",
   "token=rawcontract.address symbol=asset type=category timestamp=metadata.blocktimestamp",
   0, kTransaction, kOfAccount, {1000}},
  {"Moralis tokens", "address fromaddress tokendecimals",
   "token=address symbol=tokensymbol decimals=tokendecimals index=logindex", 18, kTokens, kOfAccount},

  // Research crawls.
  {"XBlock account", "txhash blockheight timestamp from to value", "created=contractaddress",
   0, kTransaction, kOfAccount | kLoose, {10000}},
  {"XBlock internal", "typetraceaddress from", "trace=typetraceaddress type=typetraceaddress", 18, kInternal, kTraces},
  {"XBlock tokens", "fromiscontract tokenaddress", "token=tokenaddress nft-id=tokenid", 18, kTokens},
  {"XBlock transactions", "fromiscontract tocreate", "created=tocreate", 18, kTransaction, kOnePerHash},
  {"XBlock token details", "address decimal symbol totalsupply", "token=address decimals=decimal symbol=symbol",
   18, {}, 0, {}, kEvm, Role::kToken},
  {"BlockchainSpider", "addressfrom addressto contractaddress decimals",
   "token=contractaddress symbol=symbol decimals=decimals nft-id=tokenid", 18, {}, kHidesFailures, {}, std::nullopt},

  // Blockchair, cryo and Dune.
  {"Blockchair tokens", "blockid sender recipient tokenaddress",
   "token=tokenaddress symbol=tokensymbol decimals=tokendecimals", 18, kTokens, kBareHex},
  {"Blockchair calls", "blockid sender recipient transferred", "status=transferred trace=index type=type",
   18, kInternal, kBareHex},
  {"Blockchair transactions", "blockid sender recipient failed", "position=index type=type",
   18, kTransaction, kOnePerHash | kBareHex},
  {"cryo traces", "actionfrom actionvalue",
   "from=actionfrom to=actionto value=actionvalue created=resultaddress trace=traceaddress type=actiontype call-type=actioncalltype",
   18, kInternal, kTraces},
  {"cryo token transfers", "erc20|erc721 fromaddress",
   "value=valuestring|valuebinary|valuef64 token=erc20|erc721 index=logindex "
   "nft-id=tokenidstring|tokenidbinary|tokenidf64", 18, kTokens},
  {"cryo native transfers", "transferindex valuestring|valuebinary|valuef64",
   "value=valuestring|valuebinary|valuef64 index=transferindex", 18, kInternal, kHidesFailures},
  {"cryo transactions", "fromaddress valuestring|valuebinary|valuef64", "value=valuestring|valuebinary|valuef64",
   18, kTransaction, kOnePerHash | kHidesFailures},
  {"Dune transfers", "from to amount amountraw|tokenstandard",
   "value=amount token=contractaddress symbol=symbol index=evtindex trace=traceaddress type=tokenstandard nft-id=tokenid",
   0, {}, 0, {}, std::nullopt},
  {"Dune token events", "from to contractaddress evttxhash|evtindex",
   "token=contractaddress index=evtindex nft-id=tokenid", 18, kTokens, kLoose},
  {"Dune traces", "from blocktime traceaddress",
   "created=address trace=traceaddress type=type call-type=calltype error=error status=txsuccess", 18, kInternal, kTraces},
  {"Dune transactions", "from blocktime hash value", "position=index created=contractaddress",
   18, kTransaction, kOnePerHash | kLoose | kHidesFailures},

  // ethereum-etl, whose names BigQuery and AWS share.
  {"ethereum-etl traces", "traceaddress|tracetype|traceid fromaddress|toaddress",
   "trace=traceaddress type=tracetype call-type=calltype", 18, kInternal, kTraces},
  {"ethereum-etl token transfers", "tokenaddress fromaddress value logindex|blocknumber|blocktimestamp|transactionhash",
   "token=tokenaddress index=logindex decimals=decimals|tokendecimals symbol=symbol|tokensymbol nft-id=tokenid",
   18, kTokens, kLoose | kMixesNfts},
  {"ethereum-etl transactions", "fromaddress value blocktimestamp|blocknumber|nonce|gasprice hash|nonce|gasprice",
   "created=receiptcontractaddress|contractaddress", 18, kTransaction, kOnePerHash | kLoose | kHidesFailures},
  // A query's result, in which a transaction may have many rows.
  {"ethereum-etl columns", "fromaddress value blocktimestamp|blocknumber",
   "created=receiptcontractaddress|contractaddress", 18, kTransaction, kLoose | kHidesFailures},
  {"ethereum-etl tokens", "address decimals|totalsupply symbol", "token=address decimals=decimals symbol=symbol",
   18, {}, 0, {}, kEvm, Role::kToken},
  {"ethereum-etl contracts", "address iserc721", "token=address is-nft=iserc721", 18, {}, 0, {}, kEvm, Role::kToken},

  // A node's replies, and the tables that copy them.
  {"event logs", "address topics data transactionhash", "token=address topics=topics value=data index=logindex",
   18, kTokens, 0, {}, kEvm, Role::kLog},
  {"JSON-RPC transactions", "hash from value nonce input|in.transactions",
   "timestamp=parent.timestamp|blocktimestamp|timestamp created=creates", 18, kTransaction, kOnePerHash | kLoose | kHidesFailures},
  {"JSON-RPC traces", "action traceaddress",
   "from=action.from|action.address to=action.to|action.refundaddress|action.author value=action.value|action.balance "
   "created=result.address position=transactionposition trace=traceaddress type=type call-type=action.calltype",
   18, kInternal, kTraces},
  {"JSON-RPC blocks", "number timestamp parenthash transactions", "block=number",
   18, {}, 0, {}, kEvm, Role::kBlock, {"transactions"}},
  {"blocks", "number|blocknumber timestamp parenthash|miner|author|transactioncount|gaslimit", "block=number|blocknumber",
   18, {}, 0, {}, std::nullopt, Role::kBlock},
  {"receipts", "transactionhash cumulativegasused", "created=contractaddress",
   18, {}, 0, {}, kEvm, Role::kReceipt, {"logs"}},

  {"plain table", "",
   "token=tokenaddress|tokencontract|tokencontractaddress|assetaddress|contractaddress|contract "
   "symbol=asset|token|symbol|tokensymbol|assetsymbol|currency|coin|ticker decimals=decimals|tokendecimals|tokendecimal "
   "nft-id=tokenid|nftid index=logindex trace=traceaddress call-type=calltype type=tokenstandard|tokentype|standard|type "
   "chain=chainid|blockchain|chain|network",
   0, {}, kLoose, {}, std::nullopt},
};
// clang-format on

}  // namespace

std::span<const Format> formats() { return kFormats; }

}  // namespace chainsift
