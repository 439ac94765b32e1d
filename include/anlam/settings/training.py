from anlam.settings.section import Section


class Training(Section):
    pass
