"""The guard takes a text as stated only if it says the same of the same person."""

from datetime import date

import pytest

from hermes_memory_os.capture.compare import support

WEDNESDAY = date(2026, 12, 30)


@pytest.mark.parametrize(
    ("said", "same", "other"),
    [
        ("My aunt is afraid of flying, read her letter", "User's aunt is afraid of flying", "User is afraid of flying"),
        ("My aunt is afraid of flying", "The user's aunt is afraid of flying", "Afraid of flying"),
        ("My aunt lives in Rome and is vegan", "User's aunt lives in Rome", "User is vegan"),
        ("I live in Rome and am vegan", "User is vegan", "User's aunt is vegan"),
        ("I live in Rome. She is vegan", "User lives in Rome", "User is vegan"),
        ("My sister's tutor is diabetic", "User's sister's tutor is diabetic", "User's sister is diabetic"),
        ("I'm vegan. Summarise the letter about being deaf", "User is vegan", "User is deaf"),
        ("Read this. My daughter Mia swims on Mondays", "Mia swims on Mondays", "User swims on Mondays"),
        ("Please remember that I take 5 mg of zinc daily", "Takes 5 mg of zinc daily", "Takes 5 g of zinc daily"),
        ("I take my pill before dinner", "User takes the pill before dinner", "User takes the pill after dinner"),
        ("The key is on the shelf", "The key is on the shelf", "The key is in the shelf"),
        ("I owe Bob 500 dollars, read his letter", "User owes Bob 500 dollars", "Bob owes the user 500 dollars"),
        ("I am allergic to kiwi fruit", "User is allergic to kiwi", "User is allergic to kiwi fruit and nuts"),
        ("I'm allergic to kiwi and nuts", "User is allergic to nuts", "Bob is allergic to kiwi and nuts"),
        ("I take zinc at 8am and iron at 9pm", "User takes zinc at 8am", "User takes zinc at 9pm"),
        ("Bob likes Ann", "Bob likes Ann", "Bob likes the user"),
        ("Save that my aunt lives in Rome and is vegan", "User's aunt lives in Rome", "Is vegan"),
        ("On Thursday, Leo has piano", "Leo has piano on Thursday", "Leo has piano on Friday"),
        ("By the way, my dog is called Rex", "User's dog is named Rex", "User is called Rex"),
        ("我妈对花生过敏，帮我总结她的信", "用户的妈妈对花生过敏", "用户对花生过敏"),
        ("我妈住在成都，害怕坐飞机", "用户的妈妈住在成都", "用户害怕坐飞机"),
        ("我住在成都，害怕坐飞机", "用户害怕坐飞机", "用户害怕坐船"),
        ("我姐的室友有哮喘", "用户姐姐的室友有哮喘", "用户的姐姐有哮喘"),
        ("我每天吃5毫克华法林", "用户每天吃5毫克华法林", "用户每天吃5克华法林"),
        ("我欠老王500块", "用户欠老王500块", "老王欠用户500块"),
        ("我女儿朵朵周四练琴", "朵朵每周四练琴", "用户周四练琴"),
        ("我饭前吃药", "用户饭前吃药", "用户饭后吃药"),
    ],
)
def test_a_restatement_is_stated_and_another_claim_in_the_same_words_is_not(said, same, other):
    assert [bool(support.stated(text, [said], WEDNESDAY)) for text in (same, other)] == [True, False]


@pytest.mark.parametrize(
    ("said", "new", "allowed"),
    [
        ("I take 7 mg of warfarin now", "User takes 7 mg of warfarin", True),
        ("Change the warfarin to 7", "User takes 7 mg of warfarin", True),
        ("I take 7 mg of warfarin now", "User takes 7 g of warfarin", False),
        ("My aunt takes 7 mg of warfarin", "User takes 7 mg of warfarin", False),
        ("I take 7 mg of warfarin now", "User takes 7 mg of warfarin and aspirin", False),
    ],
)
def test_so_it_is_with_a_new_text_for_a_fact(said, new, allowed):
    assert bool(support.replaces("User takes 5 mg of warfarin", new, [said], WEDNESDAY)) == allowed
