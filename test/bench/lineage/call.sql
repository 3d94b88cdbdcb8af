SELECT catalog_record_call('estate', statement(nextval('event_number')));
