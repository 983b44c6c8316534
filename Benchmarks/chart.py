"""Draws the chart of docs/performance.md: Coffer's rates beside those of its peers."""

from collections.abc import Callable
from html import escape

from psbts import XPRV, bdk_signer, by_libwally, sweep
from rig import CORES, HERE, Wallet, in_turns, scratch, seconds, show
from serving import serving
from signing import eth_account_time, lines, session_time

CHART = HERE.parent / "docs" / "performance.svg"
WIDTH, ROW, LABELS, LONGEST_BAR = 760, 26, 300, 390

Rates = dict[str, float]


def measured(measures: dict[str, Callable[[], float]]) -> Rates:
    rates = dict(zip(measures, in_turns(*measures.values(), rounds=3), strict=True))
    for name, rate in rates.items():
        show(name, rate, "a second")
    return rates


def ethereum() -> Rates:
    wallet, batch = Wallet().init(), lines(10_000)
    sign = ("eth", "sign", batch, "--batch", "--key", "hot")
    with serving(Wallet().init()) as server:
        return measured(
            {
                "eth-account, one core": lambda: 1e6 / eth_account_time(),
                "Coffer, one by one, each with its commit": lambda: 1e6 / session_time(wallet, 500, "durable"),
                f"Coffer's service, {CORES} cores": lambda: server.load()["rate"],
                f"Coffer, a batch of 10,000, {CORES} cores": lambda: 10_000 / wallet.measure(*sign).seconds,
            }
        )


def bitcoin() -> Rates:
    wallet, file, by_bdk, psbt = Wallet().init(), scratch() / "psbt", bdk_signer(84), sweep(84, 1000)
    wallet.run("key", "import", "tree", text=XPRV)
    file.write_bytes(psbt)
    return measured(
        {
            "BDK, one core": lambda: 1000 / seconds(lambda: by_bdk(psbt)),
            "libwally, one core": lambda: 1000 / seconds(lambda: by_libwally(psbt)),
            "Coffer, one core": lambda: 1e9 / wallet.library("tree", "psbt", file, cores=1)[0],
            f"Coffer, {CORES} cores": lambda: 1e9 / wallet.library("tree", "psbt", file)[0],
        }
    )


def drawn(panels: dict[str, Rates]) -> str:
    """A bar for each rate. Each panel has a scale of its own, which starts at zero."""
    shapes, top = [], 0
    for title, rates in panels.items():
        top += ROW + 10
        shapes.append(f'<text x="12" y="{top}" font-weight="bold">{escape(title)}</text>')
        for name, rate in rates.items():
            top += ROW
            length = round(LONGEST_BAR * rate / max(rates.values()))
            colour = "#1f6feb" if name.startswith("Coffer") else "#8c959f"
            shapes += [
                f'<text x="{LABELS - 8}" y="{top}" text-anchor="end">{escape(name)}</text>',
                f'<rect x="{LABELS}" y="{top - 14}" width="{length}" height="18" fill="{colour}"/>',
                f'<text x="{LABELS + length + 6}" y="{top}">{round(rate, -1):,.0f}</text>',
            ]
    size = f'viewBox="0 0 {WIDTH} {top + ROW}" width="{WIDTH}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])


def chart() -> None:
    """Coffer beside its peers, drawn into docs/performance.svg"""
    CHART.write_text(
        drawn({"Ethereum transactions a second": ethereum(), "Inputs a second, of a PSBT with 1,000 P2WPKH": bitcoin()})
    )
