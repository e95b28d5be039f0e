from reid_ros.troubles import Persistence, Trouble, Troubles


def test_a_trouble_is_logged_once_and_kept_with_its_latest_figures(caplog):
    troubles = Troubles()
    troubles.add(*(Trouble(f"About {n}% are lost. Check it.", "north") for n in (21, 35)))
    troubles.add(Trouble("About 50% are lost. Check it.", "south"))
    assert [str(each).split("%")[0] for each in troubles] == ["north: About 35", "south: About 50"]
    assert len(caplog.records) == 2


def test_only_a_trouble_that_is_present_at_enough_looks_in_a_row_lasts():
    persistence, dark = Persistence(2), Trouble("It is dark.")
    looks = [[dark], [], [dark], [dark]]
    assert [persistence.lasting(look) for look in looks] == [[], [], [], [dark]]
