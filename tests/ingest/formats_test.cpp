// One small file of each exporter, with the trap that it is known for.

#include "ingest/reading.h"

namespace chainsift {
namespace {

struct Sample {
  const char* format;
  const char* text;
  std::vector<const char*> transfers;
};

// clang-format off
const Sample kSamples[] = {
  {"Etherscan CSV",
   R"csv("Txhash","Blockno","UnixTimestamp","DateTime","From","To","ContractAddress","Value_IN(ETH)","Value_OUT(ETH)","CurrentValue @ $1739.62/Eth","TxnFee(ETH)","Status","ErrCode","Method", ""
"@1","7","1600000000","2020-09-13 12:26:40","@a","@b","","0","1.5","2609","0.001","","","Transfer",""
"@2","7","1600000000","2020-09-13 12:26:40","@a","","@c","0","2","0","0.001","","","0x60806040",""
"@3","7","1600000000","2020-09-13 12:26:40","@a","@b","","0","3","0","0.001","Error(0)","Reverted","",""
"@4","7","1600000000","2020-09-13 12:26:40","@a","@b","","0","4","0","0.001","Error(1)","Reverted","",""
"@5","7","1600000000","2020-09-13 12:26:40","@a","@a","","5","5","0","0.001","","","",""
)csv", {"@a>@a 5 t1600000000", "@a>@b 1.5 t1600000000", "@a>@b 4 t1600000000", "@a>@c 2 t1600000000"}},
  {"Etherscan CSV",
   "Transaction Hash,Blockno,UnixTimestamp,DateTime (UTC),From,To,ContractAddress,Value_IN(BNB),Value_OUT(BNB),Status,ErrCode,Method,PrivateNote\n"
   "@1,7,1600000000,,@b,@a,,0.25,0,,,Transfer,rent\n", {"@b>@a 0.25 t1600000000"}},
  {"Etherscan internal CSV",
   "Txhash,Blockno,UnixTimestamp,DateTime (UTC),ParentTxFrom,ParentTxTo,ParentTxETH_Value,From,TxTo,ContractAddress,Value_IN(ETH),Value_OUT(ETH),Status,ErrCode,Type\n"
   "@1,7,1600000000,,@d,@c,9,@c,@a,,2,0,0,,call,\n@2,7,1600000000,,@d,@c,9,@c,@a,,3,0,1,Reverted,call,\n",
   {"@c>@a 2 t1600000000"}},
  {"Etherscan token CSV",
   "Txhash,Blockno,UnixTimestamp,DateTime,From,To,TokenValue,USDValueDayOfTx,ContractAddress,TokenName,TokenSymbol\n"
   "@1,7,1600000000,,@a,@b,\"3,067.671\",N/A,@c,Tether,USDT\n@2,7,1600000000,,@a,@b,\"1,000\",$0.03,@d,Tether,USDT\n",
   {"@a>@b 1000 @d t1600000000", "@a>@b 3067.671 @c t1600000000"}},
  {"Etherscan token CSV",
   "Txhash,UnixTimestamp,DateTime,From,To,Value,ContractAddress,TokenName,TokenSymbol\n@1,1600000000,,@a,@b,2,@c,Ether,ETH\n",
   {"@a>@b 2 @c t1600000000"}},
  {"Etherscan token CSV",
   "Txhash,Blockno,UnixTimestamp,DateTime,From,To,ContractAddress,TokenName,TokenSymbol,Token ID,Type,Quantity\n"
   "@1,7,1600000000,,@a,@b,@c,Apes,APE,4711,721,1\n", {"@a>@b @c t1600000000"}},
  {"Etherscan CSV of one token",
   "Txhash,Blockno,UnixTimestamp,DateTime,From,To,Quantity,Method\n@1,7,1600000000,,@a,@b,\"1,000,000\",Transfer\n",
   {"@a>@b 1000000 token of file1 t1600000000"}},
  {"Etherscan page",
   "\xef\xbb\xbfTransaction Hash,Status,Method,Blockno,DateTime (UTC),From,From_Nametag,To,To_Nametag,Amount,Value (USD),Txn Fee\n"
   "@1,Success,Transfer,7,2020-09-13 12:26:40,@a,,@b,Shop,\"1,200.5 ETH\",$5.00,0.001\n"
   "@2,Error in Main Txn : reverted,Swap,7,2020-09-13 12:26:40,@a,,@b,,2 ETH,$5.00,0.001\n"
   "@3,Error in Internal Txn : reverted,Swap,7,2020-09-13 12:26:40,@a,,@b,,3 wei,$0.00,0.001\n",
   {"@a>@b 0.000000000000000003 t1600000000", "@a>@b 1200.5 t1600000000"}},
  {"Etherscan internal page",
   "Parent Transaction Hash,Status,Blockno,DateTime (UTC),From,From_Nametag,To,To_Nametag,Amount\n"
   "@1,Success,7,2020-09-13 12:26:40,@a,,@b,,0.5 ETH\n", {"@a>@b 0.5 t1600000000"}},
  {"Etherscan token page",
   "Transaction Hash,Status,Method,BlockNo,DateTime (UTC),From,From_Nametag,To,To_Nametag,Amount,Value (USD),Token\n"
   "@1,Success,Transfer,7,2020-09-13 12:26:40,@a,,@b,,5,$0.00,ETH\n", {"@a>@b 5 token ETH t1600000000"}},
  {"Etherscan page of one token",
   "Transaction Hash,Status,Method,BlockNo,DateTime (UTC),From,From_Nametag,To,To_Nametag,Amount,Value (USD)\n"
   "@1,Success,Transfer,7,2020-09-13 12:26:40,@a,,@b,,5,$0.00\n@2,Success,Transfer,7,2020-09-13 12:26:40,@a,,@b,,6 ETH,$0.00\n",
   {"@a>@b 5 token of file1 t1600000000", "@a>@b 6 t1600000000"}},
  {"Etherscan filter",
   "Transaction Hash,Status,Type,Method,Block,Age,From,From_NameTag,From_Note,To,To_NameTag,To_Note,Amount,Value (USD),Asset\n"
   "@1,Success,Txn,transfer,7,2020-09-13T12:26:40.000000Z,@a,,,@b,,,0.5,$1.39,Ethereum(ETH)\n"
   "@2,Success,ERC-20,transfer,7,2020-09-13T12:26:40.000000Z,@a,,,@b,,,7,$0,Ethereum(ETH)\n",
   {"@a>@b 0.5 t1600000000", "@a>@b 7 token Ethereum(ETH) t1600000000"}},
  {"Etherscan API", R"({"status":"1","message":"OK","result":[
   {"blockNumber":"0","timeStamp":"1600000000","hash":"GENESIS_a","from":"GENESIS","to":"@a","value":"33066915805160912602","isError":"0","txreceipt_status":"","contractAddress":""},
   {"blockNumber":"7","timeStamp":"1600000000","hash":"@1","from":"@a","to":"","value":"1","isError":"0","txreceipt_status":"1","contractAddress":"@c"},
   {"blockNumber":"7","timeStamp":"1600000000","hash":"@2","from":"@a","to":"@b","value":"5","isError":"1","txreceipt_status":"0","contractAddress":""}]})",
   {"(mint)>@a 33.066915805160912602 t1600000000", "@a>@c 0.000000000000000001 t1600000000"}},
  {"Etherscan API internal", R"([
   {"blockNumber":"7","timeStamp":"1600000000","hash":"@1","from":"@a","to":"@b","value":"1000000000000000000","contractAddress":"","type":"call","traceId":"0_1","isError":"0","errCode":""},
   {"blockNumber":"7","timeStamp":"1600000000","hash":"@1","from":"@a","to":"@b","value":"1000000000000000000","contractAddress":"","type":"delegatecall","traceId":"0_2","isError":"0","errCode":""}])",
   {"@a>@b 1 t1600000000"}},
  {"Etherscan API tokens", R"({"status":"1","message":"OK","result":[
   {"blockNumber":"7","timeStamp":"1600000000","hash":"@1","from":"@a","to":"@b","value":"2500000","contractAddress":"@c","tokenSymbol":"USDT","tokenDecimal":"6"},
   {"blockNumber":"7","timeStamp":"1600000000","hash":"@2","from":"@a","to":"@b","value":"1","contractAddress":"0xfffffffffffffffffffffffffffffffffffffffe","tokenSymbol":"ETH","tokenDecimal":"18"},
   {"blockNumber":"7","timeStamp":"1600000000","hash":"@3","from":"@a","to":"@b","tokenID":"4711","contractAddress":"@d","tokenSymbol":"APE","tokenDecimal":"0"}]})",
   {"@a>@b 2.5 @c t1600000000", "@a>@b @d t1600000000"}},

  {"ethereum-etl transactions",
   "hash,nonce,block_number,transaction_index,from_address,to_address,value,gas,input,block_timestamp\n"
   "@1,0,7,0,@a,@b,9.63E+20,21000,0x,2020-09-13 12:26:40 UTC\n@2,1,7,1,@a,null,5,21000,0x60,1600000000\n",
   {"@a>@b 963 t1600000000"}},
  {"ethereum-etl token transfers",
   R"({"type": "token_transfer", "token_address": "@c", "from_address": "@a", "to_address": "@b", "value": 10141204801825835211973625643007, "transaction_hash": "@1", "log_index": 0, "block_number": 7, "block_timestamp": 1600000000})",
   {"@a>@b 10141204801825835211973625643007 @c(raw) t1600000000"}},
  {"ethereum-etl traces",
   "block_number,transaction_hash,transaction_index,from_address,to_address,value,trace_type,call_type,trace_address,error,status\n"
   "7,@1,0,@a,@b,1000000000000000000,call,call,,,1\n7,@1,0,@b,@c,1000000000000000000,call,delegatecall,0,,1\n"
   "7,@1,0,@b,@d,2000000000000000000,suicide,,1,,1\n7,,,,@e,5000000000000000000,reward,,,,1\n",
   {"(mint)>@e 5", "@a>@b 1", "@b>@d 2"}},
  {"cryo transactions",
   "block_number,transaction_index,transaction_hash,from_address,to_address,value_string,value_f64,success,chain_id\n"
   "7,0,@1,@a,@b,1000000000000000001,1e18,true,1\n7,1,@2,@a,@b,5,5.0,false,1\n", {"@a>@b 1.000000000000000001"}},
  {"cryo token transfers",
   "block_number,log_index,transaction_hash,erc20,from_address,to_address,value_string,chain_id\n7,0,@1,@c,@a,@b,25,1\n",
   {"@a>@b 25 @c(raw)"}},
  {"cryo native transfers",
   "block_number,transaction_index,transfer_index,transaction_hash,from_address,to_address,value_string\n"
   "7,0,0,@1,@a,@b,2000000000000000000\n7,1,1,@2,@a,0x0000000000000000000000000000000000000000000000000000000000000000,1\n",
   {"@a>@b 2"}},
  {"cryo traces",
   "action_from,action_to,action_value,action_call_type,action_type,result_address,trace_address,error,transaction_hash\n"
   "@a,,3000000000000000000,,create,@c,,,@1\n@c,@b,1,static_call,call,,0,,@1\n", {"@a>@c 3"}},
  {"Dune transfers",
   "blockchain,block_time,tx_hash,evt_index,token_standard,tx_from,tx_to,from,to,contract_address,symbol,amount_raw,amount\n"
   "polygon,2020-09-13 12:26:40.000 UTC,@1,3,erc20,@e,@f,@a,@b,@c,WETH,17250000000000,1.725e-05\n"
   "polygon,2020-09-13 12:26:40.000 UTC,@2,,native,@e,@f,@a,@b,0x0000000000000000000000000000000000001010,POL,2000000000000000000,2\n",
   {"@a>@b 0.00001725 @c t1600000000", "@a>@b 2 t1600000000"}},
  {"Dune transactions",
   "block_time,block_number,hash,from,to,value,success\n2020-09-13 12:26:40.000 UTC,7,@1,@a,@b,2000000000000000000,true\n"
   "2020-09-13 12:26:40.000 UTC,7,@2,@a,@b,2000000000000000000,false\n", {"@a>@b 2 t1600000000"}},
  {"Blockscout transactions",
   "TxHash,BlockNumber,UnixTimestamp,FromAddress,ToAddress,ContractAddress,Type,Value,Fee,Status,ErrCode\n"
   "@1,7,2020-09-13 12:26:40.000000Z,@A,@B,,OUT,2000000000000000000,21,ok,\n@2,7,2020-09-13 12:26:40.000000Z,@A,@B,,OUT,1,21,error,Reverted\n",
   {"@a>@b 2 t1600000000"}},
  {"Blockscout tokens",
   "TxHash,BlockNumber,UnixTimestamp,FromAddress,ToAddress,TokenContractAddress,Type,TokenDecimals,TokenSymbol,TokensTransferred,TransactionFee,Status,ErrCode\n"
   "@1,7,2020-09-13 12:26:40.000000Z,@A,@B,@C,OUT,6,USDC,2500000,21,ok,\n", {"@a>@b 2.5 @c t1600000000"}},
  {"Blockscout internal",
   "TxHash,Index,BlockNumber,UnixTimestamp,FromAddress,ToAddress,ContractAddress,Type,CallType,Value,ErrCode,Fee\n"
   "@1,1,7,1600000000,@a,@b,,call,call,1000000000000000000,,0\n@1,2,7,1600000000,@a,@b,,call,delegatecall,1,,0\n",
   {"@a>@b 1 t1600000000"}},
  {"Blockscout filter",
   "TxHash,Type,UtcTimestamp,FromAddress,ToAddress,CreatedContractAddress,Value,TokenContractAddressHash,TokenDecimals,TokenSymbol,TokenValue,TokenID\n"
   "@1,coin_transfer,1600000000,@a,@b,,1000000000000000000,,,,,\n@2,ERC-20,1600000000,@a,@b,,,@c,6,USDC,2.5,\n",
   {"@a>@b 1 t1600000000", "@a>@b 2.5 @c t1600000000"}},
  {"Blockscout API", R"({"items":[{"hash":"@1","from":{"hash":"@A"},"to":null,"created_contract":{"hash":"@C"},
   "value":"1000000000000000000","status":"ok","block_number":7,"timestamp":"2020-09-13T12:26:40.000000Z"}],"next_page_params":null})",
   {"@a>@c 1 t1600000000"}},
  {"Blockscout API tokens", R"({"items":[{"transaction_hash":"@1","log_index":2,"from":{"hash":"@A"},"to":{"hash":"@B"},
   "token":{"address_hash":"@C","symbol":"USDC","type":"ERC-20"},"total":{"decimals":"6","value":"2500000"}}]})",
   {"@a>@b 2.5 @c"}},
  {"Alchemy transfers", R"({"jsonrpc":"2.0","id":1,"result":{"transfers":[
   {"blockNum":"0x7","hash":"@1","from":"@a","to":"@b","value":0.5,"tokenId":null,"asset":"ETH","category":"external","rawContract":{"address":null},"metadata":{"blockTimestamp":"2020-09-13T12:26:40.000Z"}},
   {"blockNum":"0x7","hash":"@2","from":"@a","to":"@b","value":7,"tokenId":null,"asset":"ETH","category":"erc20","rawContract":{"address":"@c"},"metadata":{"blockTimestamp":"2020-09-13T12:26:40.000Z"}}]}})",
   {"@a>@b 0.5 t1600000000", "@a>@b 7 @c t1600000000"}},
  {"Moralis tokens", R"({"result":[{"token_symbol":"USDC","token_decimals":"6","from_address":"@a","to_address":"@b","address":"@c",
   "block_number":"7","transaction_hash":"@1","log_index":1,"value":"2500000"}]})", {"@a>@b 2.5 @c"}},
  {"Blockchair transactions",
   "block_id\tindex\thash\ttime\tfailed\ttype\tsender\trecipient\tvalue\tvalue_usd\n"
   "7\t0\t@1\t2020-09-13 12:26:40\t0\tcall\taaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\tbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb\t1000000000000000000\t380\n",
   {"@a>@b 1 t1600000000"}},
  {"Blockchair tokens",
   "block_id,transaction_hash,time,token_address,token_symbol,token_decimals,sender,recipient,value\n"
   "7,@1,2020-09-13 12:26:40,@c,USDT,6,@a,@b,2500000\n", {"@a>@b 2.5 @c t1600000000"}},
  {"Dune token events",
   "contract_address,evt_tx_hash,evt_index,evt_block_time,from,to,value\n@c,@1,3,2020-09-13 12:26:40.000 UTC,@a,@b,25\n",
   {"@a>@b 25 @c(raw) t1600000000"}},
  {"Dune traces",
   "block_time,tx_hash,tx_success,success,from,to,value,address,type,call_type,trace_address,error\n"
   "1600000000,@1,true,true,@a,<nil>,1e18,@c,create,<nil>,[],<nil>\n1600000000,@1,true,false,@c,@b,1,<nil>,call,call,[0],Reverted\n"
   "1600000000,@1,true,true,@b,@d,1,<nil>,call,call,[0 1],<nil>\n", {"@a>@c 1 t1600000000"}},
  {"XBlock internal",
   "blockNumber,timestamp,transactionHash,typeTraceAddress,from,to,fromIsContract,toIsContract,value,isError\n"
   "7,1600000000,@1,call_0,@a,@b,1,0,1e18,None\n7,1600000000,@1,delegatecall_1,@a,@b,1,0,1e18,None\n",
   {"@a>@b 1 t1600000000"}},
  {"XBlock tokens",
   "blockNumber,timestamp,transactionHash,tokenAddress,from,to,fromIsContract,toIsContract,amount\n7,1600000000,@1,@c,@a,@b,0,0,25\n",
   {"@a>@b 25 @c(raw) t1600000000"}},
  {"XBlock account",
   ",TxHash,BlockHeight,TimeStamp,From,To,Value,ContractAddress,Input,isError\n"
   "0,@1,7,1600000000,@a,@b,2.0,,0x,0\n1,@2,7,1600000000,@a,@b,3.0,,0x,1\n2,@3,7,1600000000,@a,,1e-05,@c,0x60,0\n",
   {"@a>@b 2 t1600000000", "@a>@c 0.00001 t1600000000"}},
  {"XBlock transactions",
   "blockNumber,timestamp,transactionHash,from,to,toCreate,fromIsContract,toIsContract,value,isError\n"
   "7,1600000000,@1,@a,None,@c,0,1,1000000000000000000,None\n7,1600000000,@2,@a,@b,None,0,1,1,Out of gas\n",
   {"@a>@c 1 t1600000000"}},
  {"BlockchainSpider",
   "address_from,address_to,block_number,contract_address,decimals,hash,symbol,timestamp,token_id,value\n"
   "@a,@b,7,0x0000000000000000000000000000000000000000,18,@1,native,1600000000,,1000000000000000000\n"
   "@a,@b,7,@c,6,@2,USDT,1600000000000,,2500000\n", {"@a>@b 1 t1600000000", "@a>@b 2.5 @c t1600000000"}},
  {"JSON-RPC transactions", R"({"jsonrpc":"2.0","id":1,"result":{"number":"0x7","timestamp":"0x5f5e1000","parentHash":"@9","transactions":[
   {"hash":"@1","nonce":"0x0","blockNumber":"0x7","from":"@a","to":"@b","value":"0xde0b6b3a7640000","input":"0x"},
   {"hash":"@2","nonce":"0x1","blockNumber":"0x7","from":"@a","to":null,"value":"0x0","input":"0x60"}]}})",
   {"@a>@b 1 t1600000000"}},
  {"JSON-RPC traces", R"([{"action":{"callType":"call","from":"@a","to":"@b","value":"0xde0b6b3a7640000"},"traceAddress":[],"transactionHash":"@1","type":"call"},
   {"action":{"address":"@b","refundAddress":"@c","balance":"0xde0b6b3a7640000"},"traceAddress":[0],"transactionHash":"@1","type":"suicide"}])",
   {"@a>@b 1", "@b>@c 1"}},
  {"event logs", R"([{"address":"@c","transactionHash":"@1","logIndex":"0x0","data":"0x19","topics":["0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef",
   "0x000000000000000000000000aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa","0x000000000000000000000000bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"]},
   {"address":"@d","transactionHash":"@1","logIndex":"0x1","data":"0x","topics":["0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef",
   "0x000000000000000000000000aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa","0x000000000000000000000000bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","@7"]}])",
   {"@a>@b 25 @c(raw)", "@a>@b @d"}},

  {"TronGrid transactions", R"({"success":true,"data":[
   {"txID":"t1","block_timestamp":1600000000000,"ret":[{"contractRet":"SUCCESS"}],"raw_data":{"contract":[{"type":"TransferContract","parameter":{"value":{"owner_address":"41a614f803b6fd780986a42c78ec9c7f77e6ded13c","to_address":"Tb","amount":2500000}}}]}},
   {"txID":"t2","block_timestamp":1600000000000,"ret":[{"contractRet":"REVERT"}],"raw_data":{"contract":[{"type":"TransferContract","parameter":{"value":{"owner_address":"Ta","to_address":"Tb","amount":1}}}]}},
   {"txID":"t3","block_timestamp":1600000000000,"ret":[{"contractRet":"SUCCESS"}],"raw_data":{"contract":[{"type":"TransferAssetContract","parameter":{"value":{"owner_address":"Ta","to_address":"Tb","amount":8,"asset_name":"1002000"}}}]}},
   {"txID":"t4","block_timestamp":1600000000000,"ret":[{"contractRet":"SUCCESS"}],"raw_data":{"contract":[{"type":"TriggerSmartContract","parameter":{"value":{"owner_address":"Ta","data":"a9"}}}]}}]})",
   {"TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t>Tb 2.5 t1600000000", "Ta>Tb 8 1002000(raw) t1600000000"}},
  {"TronGrid TRC-20", R"({"data":[
   {"transaction_id":"t1","block_timestamp":1600000000000,"from":"Ta","to":"Tb","type":"Transfer","value":"2500000","token_info":{"address":"Tc","symbol":"USDT","decimals":6}},
   {"transaction_id":"t2","block_timestamp":1600000000000,"from":"Ta","to":"Tb","type":"Approval","value":"9","token_info":{"address":"Tc","symbol":"USDT","decimals":6}}]})",
   {"Ta>Tb 2.5 Tc t1600000000"}},
  {"Tronscan CSV",
   "Txn Hash,Block,Time(UTC),From,To,Token,Token Symbol,Amount/TokenID,Result,Status\n"
   "t1,7,2020-09-13 12:26:40,Ta,Tb,TRX,TRX,2.5,SUCCESS,CONFIRMED\nt2,7,2020-09-13 12:26:40,Ta,Tb,TRX,TRX,9,REVERT,CONFIRMED\n",
   {"Ta>Tb 2.5 t1600000000"}},
  {"Tronscan transfers", R"({"data":[{"transactionHash":"t1","timestamp":1600000000000,"transferFromAddress":"Ta",
   "transferToAddress":"Tb","amount":2500000,"tokenInfo":{"tokenId":"_","tokenDecimal":6},"contractRet":"SUCCESS"}]})",
   {"Ta>Tb 2.5 t1600000000"}},
  {"Tronscan TRC-20", R"({"token_transfers":[{"transaction_id":"t1","block_ts":1600000000000,"from_address":"Ta",
   "to_address":"Tb","quant":"2500000","contract_address":"Tc","tokenInfo":{"tokenDecimal":6}}]})",
   {"Ta>Tb 2.5 Tc t1600000000"}},
  {"Mt.Gox trades",
   "Source,Target,Trade_Id,Bitcoins,Money,Money_Rate,Date,label\n895,3931,35372,23.02,18.061,0.78,2011/4/1 0:28:54,0\n",
   {"895>3931 23.02 t1301617734"}},
};
// clang-format on

TEST_F(Reading, KnowsEveryExporter) {
  for (const Sample& sample : kSamples) {
    SCOPED_TRACE(sample.text);
    EXPECT_EQ(read({sample.text}), Texts(sample.transfers.begin(), sample.transfers.end()));
    EXPECT_TRUE(loaded.report.formats.contains(sample.format))
        << loaded.report.formats.begin()->first;
  }
}

TEST_F(Reading, TakesATokenFromTheFilesNameOrTheFlag) {
  const std::string text = "Txhash,UnixTimestamp,From,To,Quantity\n@1,1600000000,@a,@b,2\n";
  EXPECT_EQ(read_paths({write("export-token-@C.csv", text)}), Texts{"@a>@b 2 @c t1600000000"});
  EXPECT_EQ(read({text}, {.token = spelt_out("@D")}), Texts{"@a>@b 2 @d t1600000000"});
}

TEST_F(Reading, DoesNotTakeAServicesErrorForAnEmptyHistory) {
  EXPECT_THAT(refusal({R"({"status":"0","message":"NOTOK","result":"Invalid API Key"})"}),
              says("service's error", "Invalid API Key"));
  EXPECT_THAT(refusal({R"({"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"range"}})"}),
              says("service's error", "range"));
  EXPECT_EQ(read({R"({"status":"0","message":"No transactions found","result":[]})"}), Texts{});
  EXPECT_EQ(read({R"({"jsonrpc":"2.0","id":1,"result":null})"}), Texts{});
  EXPECT_THAT(notes(), says("no answer"));
  read({R"({"number":"0x7","timestamp":"0x5f5e1000","parentHash":"@9","transactions":["@1"]})"});
  EXPECT_THAT(notes(), says("only the hashes"));
}

}  // namespace
}  // namespace chainsift
