"""Made-up households, clubs and firms, each with a chart of its own."""

import datetime
import random
from collections.abc import Callable, Sequence

from training.lives.flows import Flow, amounts
from training.lives.life import Dealing, Life, unrelated_accounts
from training.lives.voice import invent
from training.lives.wallet import Wallet
from training.lives.world import WORLD

_KINDS = {
    "Expenses": "expense",
    "Income": "revenue",
    "Assets": "cash",
    "Liabilities": "borrowed",
    "Equity": "drawings",
}


class InventedLife(Life):
    """Who is paid and who pays, how often, and to which account."""

    def __init__(
        self,
        seed: int,
        sizes: Sequence[int] = (15, 50, 120, 300, 500, 800, 1200),
        sort: str = "",
        is_orderly: bool = False,
    ) -> None:
        """An owner who `is_orderly` seldom slips or changes their mind, like most who write notes."""
        rng = random.Random(seed)
        self._whim = 0.25 if is_orderly else 1
        self.size = rng.choice(sizes)
        days = int(min(3000, max(60, self.size * rng.uniform(0.4, 3))))
        start = datetime.date(2012, 1, 1) + datetime.timedelta(rng.randrange(2000))
        super().__init__(rng, start, days, rng.choice(WORLD["currencies"]))
        self.slips = rng.choice([0, 0, 0.005, 0.02, 0.05, 0.12]) * self._whim
        self._kinds: dict[str, str] = {}
        self._sellers: list[str] = []
        bank, cards = (
            self._named("banks", "cash"),
            [self._named("cards", "card") for _ in range(rng.choice([0, 1, 1, 2]))],
        )
        pockets = [self._named("pockets", "cash")] if rng.random() < 0.5 else []
        self.wallet = Wallet(rng, bank, list(dict.fromkeys(cards)), pockets, 12)
        self.banks = [*self.wallet.purses, *(["Assets:PayPal"] if rng.random() < 0.3 else [])]
        self.prefix = rng.choice(["", "", "", "General:", f"{invent(rng)}:"])
        self.opaque = rng.choice([0, 0, 0.1, 0.4, 1]) * self._whim
        self.fickle = rng.choice([0, 0.03, 0.1, 0.25]) * self._whim
        kind = sort or rng.choice(["household", "household", "club", "club", "firm", "firm"])
        self._spend("household" if kind == "household" else "firm", 0.2 if kind == "club" else 0.7)
        self._pay_bills()
        self._transfer()
        self._take(rng.uniform(0.01, 0.06) if kind == "household" else rng.uniform(0.05, 0.4))
        if kind == "club":
            self._collect_dues()
        if kind != "club" and rng.random() < 0.7:
            self._split(1 if kind == "household" else -1)
        if kind != "household" and rng.random() < 0.6:
            self._reimburse()
        if rng.random() < 0.35 and not is_orderly:
            self._run_projects()
        if kind == "firm" and rng.random() < 0.5:
            self._invoice()
        if kind == "firm" and rng.random() < (0.75 if is_orderly else 0.2):
            self._charge_tax()
        if kind == "firm":
            self._draw()
        self._drift()

    def _named(self, sort: str, kind: str) -> str:
        """Name an account in one of the world's styles."""
        name = self.rng.choice(WORLD[sort]).replace(
            "~", self.rng.choice([invent(self.rng), *WORLD["lenders"]])
        )
        self._kinds[name] = kind
        return name

    def chart(self, dealings: Sequence[Dealing]) -> dict[str, str]:
        """Return the name and kind of each account that some dealings need, and of some spare ones."""
        rng = self.rng
        names = {leg.account for each in dealings for leg in each.entry.postings} | set(self.banks)
        spare = rng.sample(WORLD["household"] + WORLD["firm"] + WORLD["bills"], rng.choice([0, 0, 3, 15]))
        names |= {self._line(line, "Expenses")[0] for line in spare}
        parents = (name.rpartition(":")[0] for name in sorted(names) if name.count(":") > 1)
        names |= {name for name in parents if rng.random() < 0.05}
        kinds = {name: self._kinds.get(name, _KINDS[name.partition(":")[0]]) for name in names}
        return dict(sorted((unrelated_accounts(rng, rng.choice([0] * 8 + [30, 100, 200])) | kinds).items()))

    def _person(self) -> str:
        return f"{self.rng.choice(WORLD['first_names'].split())} {invent(self.rng)}"

    def _line(self, line: str, root: str) -> tuple[str, float, list[str], list[str]]:
        names, amount, sellers, things = (part.strip().split(", ") for part in line.split("|"))
        name = invent(self.rng) if self.rng.random() < self.opaque else self.rng.choice(names)
        return f"{root}:{self.prefix}{name}", float(amount[0]), sellers, things

    def _seller(self, sellers: list[str]) -> str:
        seller = self.rng.choice([*sellers, "~", "~ ~"])
        if seller == "~" and self.rng.random() < 0.5:
            return self._person()
        pieces = [invent(self.rng) if piece == "~" else piece for piece in seller.split()]
        if self._sellers and "~" in seller and self.rng.random() < 0.25:
            # Another business, whose name begins like that of one already met.
            pieces = [self.rng.choice(self._sellers).split()[0], *(pieces[1:] or pieces)]
        self._sellers.append(" ".join(pieces))
        return self._sellers[-1]

    def _span(self) -> tuple[float, float]:
        middle, half = self.rng.uniform(-0.1, 1.1), self.rng.choice([0.03, 0.15, 0.4, 2, 2])
        return min(max(0, middle - half), 0.97), max(min(1, middle + half), 0.03)

    def _now_and_then(self, count: int) -> list[float]:
        start, end = self._span()
        return [self.rng.uniform(start, end) for _ in range(count)]

    def _monthly(self, most: float = 0.1) -> list[float]:
        (start, end), step = self._span(), 30.44 / self.days
        start += self.rng.random() * step
        times = [start + n * step for n in range(int((end - start) / step) + 1)]
        count = max(3, int(most * self.size))
        return times[:count] if self.rng.random() < 0.3 else times[-count:]

    def _deal(self, lines: list[str], root: str, share: float, sign: int) -> None:
        """Spread dealings over kinds and parties, so that a few are frequent and many are met once."""
        rng = self.rng
        kinds = [self._line(line, root) for line in lines]
        weights = [rng.lognormvariate(0, 1.1) for _ in kinds]
        stores = rng.sample(WORLD["stores"], rng.randrange(3))
        for (account, typical, sellers, things), weight in zip(kinds, weights, strict=True):
            left, loyalty = round(self.size * share * weight / sum(weights)) + 1, rng.uniform(0.05, 0.9)
            while left > 0:
                count = max(1, int(left * loyalty * rng.random()))
                payee = rng.choice(stores) if stores and rng.random() < 0.12 else self._seller(sellers)
                # People have their own ideas of where a seller belongs.
                booked = rng.choice(kinds)[0] if rng.random() < self.fickle else account
                if rng.random() < 0.03:
                    booked = f"{account}:{payee.split()[0].title()}"
                own = [*rng.sample(things, min(2, len(things))), invent(rng).lower()][: rng.randint(1, 3)]
                amount = amounts(self.rng, sign * typical, fixed=0.25)
                bank = self.banks[0] if sign > 0 and rng.random() < 0.8 else ""
                sort = "earn" if sign > 0 else "spend"
                self.flows.append(Flow(payee, own, booked, amount, self._now_and_then(count), bank, sort))
                left -= count

    def _spend(self, kind: str, share: float) -> None:
        lines = self.rng.sample(WORLD[kind], self.rng.randint(4, len(WORLD[kind])))
        self._deal(lines + self.rng.sample(WORLD["household"] + WORLD["firm"], 2), "Expenses", share, -1)

    def _take(self, share: float) -> None:
        self._deal(self.rng.sample(WORLD["takings"], self.rng.randint(1, 5)), "Income", share, 1)

    def _pay_bills(self) -> None:
        for line in self.rng.sample(WORLD["bills"], self.rng.randint(1, 7)):
            account, typical, sellers, things = self._line(line, "Expenses")
            for _ in range(self.rng.choice([1, 1, 2])):
                amount = amounts(self.rng, -typical, fixed=0.7)
                self.flows.append(
                    Flow(self._seller(sellers), things, account, amount, self._monthly(0.04), sort="bill")
                )

    def _transfer(self) -> None:
        rng = self.rng
        for account in [
            *self.banks[1:],
            *rng.sample(["Assets:Savings", "Assets:Brokerage:Cash", "Equity:Owner"], 1),
        ]:
            leaf = account.rpartition(":")[2]
            for sign in (
                (-1,) if account.startswith("Liabilities") else rng.sample([-1, 1], rng.randint(1, 2))
            ):
                payee = rng.choice([f"Transfer {leaf}", leaf, "Online transfer", "Autopay", ""])
                times = self._now_and_then(1 + int(self.size * rng.uniform(0, 0.04)))
                sort = {"Lia": "card", "Ass": "move"}.get(account[:3], "")
                amount = amounts(self.rng, sign * 400, fixed=0.3)
                self.flows.append(
                    Flow(payee, ["transfer", "payment"], account, amount, times, self.banks[0], sort)
                )

    def _collect_dues(self) -> None:
        rng = self.rng
        dues = f"Income:{rng.choice(['Dues', 'Membership', 'Members:Subscriptions'])}"
        tiers = [(tier, rng.randrange(10, 90, 5)) for tier in rng.sample(WORLD["tiers"], rng.randint(1, 3))]
        extras = [
            (extra, rng.randrange(5, 60, 5)) for extra in rng.sample(WORLD["extras"], rng.randint(1, 4))
        ]
        layout, wording = rng.choice(["one", "one", "tier", "tier", "person"]), rng.choice(WORLD["dues"])
        ledger = rng.choice([dues, "Assets:Receivable", "Liabilities:Members"])
        fee, generous, told = rng.choice([0, 0, 0, 0.03]), rng.uniform(0.1, 0.8), rng.random()
        left = self.size * 0.6
        while left > 0:
            person, bank = self._person(), rng.choice(self.banks[:1] + self.banks[-1:])
            times, change = self._monthly(0.04), rng.random() if rng.random() < 0.3 else 2
            for part in [t for t in times if t < change], [t for t in times if t >= change]:
                tier, price = rng.choice(tiers)
                accounts = {
                    "one": dues,
                    "tier": f"{dues}:{tier}",
                    "person": f"{ledger}:{person.replace(' ', '')}",
                }
                flow = Flow(person, [wording], accounts[layout], self._price(price), part, bank, "earn")
                if fee and bank == self.banks[-1]:
                    flow.split = lambda amount, _: [("Expenses:Fees:Processing", amount * fee + 0.3)]
                self.flows.append(flow)
            while rng.random() < generous * 0.7:
                extra, price = rng.choice(extras)
                when = [
                    rng.choice(times) + rng.uniform(0, 0.01) for _ in range(rng.choice([1, 1, 2, len(times)]))
                ]
                things = [extra.lower() if rng.random() < told else wording]
                amount = self._price(price) if rng.random() < 0.6 else amounts(self.rng, price, fixed=0)
                self.flows.append(Flow(person, things, f"Income:{extra}", amount, when, bank, "earn"))
                left -= len(when)
            left -= len(times)

    def _price(self, price: float) -> Callable[[], float]:
        return lambda: price * (1 if self.rng.random() < 0.95 else self.rng.choice([2, 3, 0.5]))

    def _split(self, sign: int) -> None:
        """Add wages, earned or paid, and perhaps a loan."""
        rng = self.rng
        account = "Income:Salary" if sign > 0 else "Expenses:Wages"
        for _ in range(1 if sign > 0 else rng.randint(1, 3)):
            amount = amounts(self.rng, sign * 2500, fixed=0.8)
            flow = Flow(
                self._seller(["~ Inc"]),
                ["payroll", "salary"],
                account,
                amount,
                self._monthly(),
                self.banks[0],
                "wage" if sign > 0 else "bill",
            )
            self._kinds |= {
                "Income:Salary": "salary",
                "Expenses:Wages": "wages",
                "Expenses:Taxes:Income": "tax",
            }
            self._kinds |= {"Liabilities:PayrollTax": "withholding", "Liabilities:Loan": "loan"}
            if rng.random() < 0.6:
                tax = "Expenses:Taxes:Income" if sign > 0 else "Liabilities:PayrollTax"
                flow.split = lambda amount, _, tax=tax: [(tax, amount * 0.25)]
            self.flows.append(flow)
        if rng.random() < 0.4:
            amount, times = amounts(self.rng, -600, fixed=1), self._monthly(0.04)
            flow = Flow(
                self._seller(["~ Lending"]),
                ["loan payment"],
                "Liabilities:Loan",
                amount,
                times,
                self.banks[0],
                "bill",
            )
            flow.split = lambda amount, time: [("Expenses:Interest", -amount * (0.4 - 0.3 * time))]
            self.flows.append(flow)

    def _reimburse(self) -> None:
        """Let people pay out of their own pockets, and be paid back."""
        rng = self.rng
        parent, share = (
            rng.choice(["Liabilities:Owed", "Liabilities:Payable", "Liabilities:Claims"]),
            rng.random(),
        )
        spending = [flow for flow in self.flows if flow.sort == "spend"]
        people = [self._person() for _ in range(rng.randint(1, 8))]
        accounts = [
            f"{parent}:{rng.choice([name.replace(' ', ''), name.replace(' ', '-')])}" for name in people
        ]
        for flow in spending:
            if rng.random() < share:
                flow.bank = accounts[int(len(people) * rng.random() ** 2)]
        for person, account in zip(people, accounts, strict=True):
            times = self._now_and_then(1 + int(self.size * rng.uniform(0, 0.02)))
            self.flows.append(
                Flow(
                    person,
                    ["expenses", "paid back"],
                    account,
                    amounts(self.rng, -200, 0),
                    times,
                    self.banks[0],
                    "repay",
                )
            )
            if rng.random() < 0.4:
                wages = amounts(self.rng, -1500, fixed=0.8)
                self.flows.append(
                    Flow(person, ["pay"], "Expenses:Wages", wages, self._monthly(0.03), self.banks[0], "bill")
                )

    def _run_projects(self) -> None:
        """Give passing affairs an account each. They buy at the usual shops; their upkeep goes elsewhere."""
        rng = self.rng
        shops = [flow for flow in self.flows if flow.sort == "spend" and not flow.bank]
        shops = sorted(shops, key=lambda flow: -len(flow.times))[:6]
        parents = rng.sample(["Expenses:Projects", "Expenses:OneOff", "Expenses:Capital", "Expenses"], 2)
        for line in rng.choices(WORLD["projects"], k=rng.choice([3, 10, 25, 50]) if shops else 0):
            name, things = (part.strip().split(", ") for part in line.split("|"))
            account = f"{rng.choice(parents)}:{name[0]}{rng.choice(['', '', '', '2'])}"
            start, length = rng.random(), rng.choice([0.005, 0.02, 0.1])
            for _ in range(rng.randint(1, 3)):
                payee = rng.choice(shops).payee if rng.random() < 0.6 else self._seller([])
                times = [start + length * rng.random() for _ in range(rng.choice([1, 1, 2]))]
                self.flows.append(
                    Flow(payee, [*things, ""], account, amounts(self.rng, -150, fixed=0), times)
                )
            if rng.random() < 0.4:
                shop, upkeep = rng.choice(shops), [f"{thing} spares" for thing in things]
                self.flows.append(
                    Flow(shop.payee, upkeep, shop.account, shop.amount, [rng.uniform(start, 1)])
                )

    def _invoice(self) -> None:
        """Bill some clients, who have an account each, and be paid later."""
        rng, parent = self.rng, self.rng.choice(WORLD["receivables"])
        income, typical, _, things = self._line(WORLD["takings"][1], "Income")
        for _ in range(rng.randint(2, 5)):
            client = self._seller(["~ Ltd", "~ Studio", "~ & ~"])
            account = f"{parent}:{''.join(filter(str.isalnum, client))}"
            self._kinds[account] = "receivable"
            times, fees = self._now_and_then(1 + self.size // 60), amounts(rng, typical, fixed=0.3)
            later = [time + 20 / self.days for time in times]
            self.flows.append(Flow(client, things, income, fees, times, account, "invoice"))
            self.flows.append(Flow(client, ["invoice paid"], account, fees, later, self.banks[0], "collect"))

    def _charge_tax(self) -> None:
        """Keep the VAT or GST of most purchases and sales apart."""
        rng = self.rng
        paid, collected, rate = rng.choice(WORLD["sales_taxes"]).split()
        self._kinds |= {paid: "tax_receivable", collected: "sales_tax"}
        exempt = {flow.account: rng.random() < 0.25 for flow in self.flows}
        for flow in self.flows:
            is_taxed = flow.sort in ("spend", "bill", "earn", "invoice") and not flow.split
            if is_taxed and not exempt[flow.account] and rng.random() < 0.97:
                flow.share = (paid if flow.account.startswith("Expenses") else collected, float(rate))

    def _draw(self) -> None:
        """Let the owner buy private things with the firm's money."""
        account = self._named("drawings", "drawings")
        for line in self.rng.sample(WORLD["household"], 2):
            _, typical, sellers, things = self._line(line, "Expenses")
            times, amount = self._now_and_then(1 + self.size // 200), amounts(self.rng, -typical, fixed=0)
            self.flows.append(Flow(self._seller(sellers), things, account, amount, times, sort="draw"))

    def _drift(self) -> None:
        """Rename, divide and merge accounts over time, and move single payees."""
        rng = self.rng
        accounts = sorted({flow.account for flow in self.flows} - {*self.banks, *self._kinds})
        restless = rng.choice([0, 0.1, 0.25, 0.5]) * self._whim
        for account in accounts:
            root, leaf = account.partition(":")[0], account.rpartition(":")[2]
            peers = [other for other in accounts if other.startswith(root)]
            flows = [flow for flow in self.flows if flow.account == account]
            if rng.random() < restless:
                topic = rng.choice([*(rng.choice(flows).things), rng.choice(flows).payee]).title()
                topic = "".join(filter(str.isalnum, topic)) or invent(rng)
                heirs = [
                    f"{account}:{topic}",
                    f"{account}:{invent(rng)}",
                    f"{root}:{invent(rng)}:{leaf}",
                    f"{root}:{invent(rng)}",
                ]
                when, heir, reach = (
                    rng.random(),
                    rng.choice([*heirs, rng.choice(peers)]),
                    rng.choice([1, 1, 0.5]),
                )
                for flow in flows:
                    said = "".join(filter(str.isalnum, "".join([flow.payee, *flow.things]).title()))
                    if topic in said if heir == heirs[0] else rng.random() < reach:
                        flow.moves.append((when, heir))
            elif rng.random() < 0.02 * self._whim:
                for year in range(self.start.year, self.start.year + self.days // 365 + 2):
                    when = (datetime.date(year, 1, 1) - self.start).days / self.days
                    for flow in flows:
                        flow.moves.append((when, f"{account}:Y{year}"))
            for flow in flows:
                if rng.random() < restless / 4:
                    flow.moves.append((rng.random(), rng.choice(peers)))
