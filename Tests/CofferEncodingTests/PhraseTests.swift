import CofferEncoding
import Testing

struct PhraseTests {
    private let error = CofferError(.refused, "the key is disabled", advice: "wait, or \(.enableKey, "hot@1")")

    @Test func aProgramReadsARemedyInPlainWords() {
        #expect(error.description == "the key is disabled (wait, or enable it)")
    }

    @Test func aRemedyKeepsItsSubjectUntilItIsWorded() {
        let worded = error.at("line 3").worded { remedy, subject in "<\(remedy) \(subject)>" }
        #expect(worded == CofferError(.refused, "line 3: the key is disabled", hint: "wait, or <enableKey hot@1>"))
    }

    @Test func wordsAloneNameNoRemedy() {
        let phrase: Phrase = "\(Remedy.enableKey.rawValue)"
        #expect(error.advice.names(.enableKey) && !error.advice.names(.recover) && !phrase.names(.enableKey))
    }
}
