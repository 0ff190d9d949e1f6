"""Sends each reading of a name to the listed readings that it can be compared with."""

from collections.abc import Iterable, Iterator, Sequence

from rules.names.chinese.companies import compare_chinese, lookup_keys
from rules.names.chinese.english import EnglishNames, compare_with_english, english_keys, latin_keys
from rules.names.chinese.people import pinyin_keys, same_pinyin, spelt_key
from rules.names.latin.companies import company_likeness, compare_companies, kindred_trades
from rules.names.latin.people import compare_people, person_likeness, variants
from rules.names.latin.search import WordIndex
from rules.names.reading import Reading
from rules.names.verdict import Verdict


class KeyIndex:
    """Numbers, each filed under some keys."""

    def __init__(self, keyed: Iterable[tuple[int, Iterable[str]]]) -> None:
        self._numbers: dict[str, list[int]] = {}
        for number, keys in keyed:
            for key in keys:
                self._numbers.setdefault(key, []).append(number)

    def find(self, keys: Iterable[str]) -> set[int]:
        return {number for key in keys for number in self._numbers.get(key, ())}


class Comparer:
    def __init__(self, listed: Sequence[Reading]) -> None:
        numbered = list(enumerate(listed))
        self._companies = {n: each.company for n, each in numbered if each.company}
        self._people = {n: each.person for n, each in numbered if each.person}
        self._chinese = {n: each.chinese for n, each in numbered if each.chinese}
        self._chinese_people = {n: each.chinese_person for n, each in numbered if each.chinese_person}

        company_words = {n: each.words for n, each in self._companies.items()}
        self._by_company_word = WordIndex(company_words, company_likeness)
        self._by_person_word = WordIndex({n: each.words for n, each in self._people.items()}, person_likeness)
        self._by_chinese_brand = KeyIndex((n, lookup_keys(each)) for n, each in self._chinese.items())

        self._english = EnglishNames(company_words, self._by_company_word)
        self._chinese_in_latin = KeyIndex((n, latin_keys(each)) for n, each in self._chinese.items())
        self._people_in_pinyin = KeyIndex((n, pinyin_keys(each)) for n, each in self._chinese_people.items())

    def compare(self, ours: Reading) -> Iterator[tuple[int, Verdict | None]]:
        """The position of each listed reading worth comparing, and the outcome."""
        if company := ours.company:
            for n in self._by_company_word.candidates(company.words, kindred_trades()):
                yield n, compare_companies(company, self._companies[n])
            for n in self._chinese_in_latin.find(english_keys(company)) if self._chinese else ():
                yield n, compare_with_english(self._chinese[n], company)
        if person := ours.person:
            for n in self._by_person_word.candidates(person.words, variants()):
                yield n, compare_people(person, self._people[n])
            for n in self._people_in_pinyin.find([spelt_key(person)]):
                yield n, same_pinyin(self._chinese_people[n])
        if chinese := ours.chinese:
            for n in self._by_chinese_brand.find(lookup_keys(chinese)) if self._chinese else ():
                yield n, compare_chinese(chinese, self._chinese[n])
            for n in self._english.candidates(chinese) if self._companies else ():
                yield n, compare_with_english(chinese, self._companies[n])
        if ours.chinese_person:
            for n in self._by_person_word.spelt(pinyin_keys(ours.chinese_person)):
                yield n, same_pinyin(ours.chinese_person)
