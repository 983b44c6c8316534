/// A queue in which tenants take turns (round robin), and each tenant's elements keep their order.
package struct FairQueue<Element> {
    package private(set) var count: Int = 0
    private var queues: [Tenant: Queue<Element>] = [:]
    /// The tenants that have elements, the next to be served first.
    private var turns: [Tenant] = []

    package init() {}

    /// How many tenants have elements.
    package var tenantCount: Int { turns.count }

    package mutating func append(_ element: Element, for tenant: Tenant) {
        if queues[tenant] == nil { turns.append(tenant) }
        queues[tenant, default: Queue()].append(element)
        count += 1
    }

    /// The tenant whose turn it is, among those that have an element and are `eligible`.
    package func next(where eligible: (Tenant) -> Bool = { _ in true }) -> Tenant? { turns.first(where: eligible) }

    /// Takes the tenant's oldest element, and sends the tenant to the back.
    package mutating func removeFirst(of tenant: Tenant) -> Element? {
        guard let turn = turns.firstIndex(of: tenant), let element = queues[tenant]?.removeFirst() else { return nil }
        turns.remove(at: turn)
        if queues[tenant]?.count == 0 { queues[tenant] = nil } else { turns.append(tenant) }
        count -= 1
        return element
    }

    package mutating func removeNext() -> Element? { next().flatMap { removeFirst(of: $0) } }
}

/// First in, first out, in constant time on average.
struct Queue<Element> {
    private var incoming: [Element] = []
    private var outgoing: [Element] = []

    init() {}

    var count: Int { incoming.count + outgoing.count }

    mutating func append(_ element: Element) {
        incoming.append(element)
    }

    mutating func removeFirst() -> Element? {
        if outgoing.isEmpty {
            swap(&incoming, &outgoing)
            outgoing.reverse()
        }
        return outgoing.popLast()
    }
}
