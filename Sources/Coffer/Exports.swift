// `import Coffer` brings the types that its API is written in.
@_exported import CofferBitcoin
@_exported import CofferCrypto
@_exported import CofferEnclave
@_exported import CofferEncoding
@_exported import CofferEngine
@_exported import CofferEthereum
@_exported import CofferJournal
@_exported import CofferKeyFiles
@_exported import CofferPolicy
@_exported import CofferRecords
@_exported import CofferSecrets
@_exported import CofferStorage
@_exported import CofferVault
