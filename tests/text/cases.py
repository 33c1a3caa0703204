"""Model-labelled triples with their texts, by the kind of verdict that is right."""

STATED = """
Ada Quill | CEO_OF | Zentrix | Ada Quill is the CEO of Zentrix.
Ada Quill | CEO_OF | Zentrix | Zentrix's CEO, Ada Quill, resigned on Monday.
Ada Quill | CEO_OF | Zentrix | The CEO of Zentrix is Ada Quill.
Ada Quill | CEO_OF | Zentrix | Ada Quill, the founder and CEO of Zentrix, spoke first.
Zentrix | hasCeo | Ada Quill | Ada Quill became CEO of Zentrix in 2019.
Zentrix | acquiredBy | Norvane | Norvane acquired Zentrix last spring.
Norvane | ACQUIRED | Zentrix | Zentrix was acquired by Norvane for $2 billion.
Zentrix | founder | Ada Quill | Zentrix was founded by Ada Quill.
Ada Quill | founded | Zentrix | Ada Quill is the founder of Zentrix.
Ada Quill | founded | Zentrix | Founded by Ada Quill, Zentrix makes bicycles.
Ada Quill | WORKS_FOR | Zentrix | Ada Quill studied law. She works for Zentrix.
Ada Quill | WORKS_FOR | Zentrix Inc. | Dr. Quill has worked for Zentrix since May.
Ada Quill | wrote | Salt Roads | Salt Roads was written by Ada Quill.
Ada Quill | sibling of | Bo Quill | Bo Quill is a sibling of Ada Quill.
Ada_Quill_(writer) | http://example.org/terms#livesIn | Lisbon,_Portugal | Ada Quill lives in Lisbon.
Zentrix | SUPPLIES | Northern Rail Authority | Zentrix supplies the NRA.
Zentrix | SUPPLIES | Nra | Zentrix supplies the Northern Rail Authority.
ZENTRIX | EXPORTS_TO | UNITED STATES OF AMERICA | Zentrix exports to the U.S.
Zentrix | exportsTo | Netherlands | Zentrix exports to Holland.
Zoë Håkansson | coached | Norvane | Zoe Hakansson coached Norvane.
Muhammed Varga | coached | Norvane | Mohammed Varga coached Norvane.
Zentrix | numberOfEmployees | 8500 | Zentrix has 8,500 employees.
Zentrix | numberOfEmployees | 12 | Zentrix has twelve employees.
Zentrix | revenue | 3500000000 | Zentrix has a revenue of $3.5 billion.
Zentrix | revenue | 3.5bn USD | Zentrix has a revenue of $3.5 billion.
Varn Bridge | length | 1.5 km | Varn Bridge has a length of 1,500 metres.
Zentrix | foundingDate | 1976-03-04 | Zentrix was founded on March 4th, 1976.
Zentrix | foundedIn | 1976 | Zentrix was founded on 4 March 1976.
Ada Quill | birthDate | 1942-01-01 | Ada Quill was born on 01-01-1942.
Ada Quill | birthPlace | Lisbon | Ada Quill (born 3 May 1942 in Lisbon) is a writer.
Ada Quill | birthPlace | Lisbon | Ada Quill, who claimed the prize, was born in Lisbon.
Ada Quill | founded | Zentrix | In May Ada Quill founded Zentrix.
Ada Quill | founded | Zentrix | Ada Quill not only founded Zentrix but ran it.
Ada Quill | founded | Zentrix | Did Ada Quill found Zentrix? Yes, Ada Quill founded Zentrix.
Ada Quill | founded | Zentrix | After a long winter spent in a cold shed, Ada Quill founded\\nZentrix.
Varnol | may cause | dizziness | Varnol may cause dizziness.
Ada Quill | directed | Unknown | Ada Quill directed Unknown.
United States | capital | Washington, D.C. | Washington, D.C. is the capital of the U.S.
"""
SWAPPED = """
Zentrix | CEO_OF | Ada Quill | Ada Quill is the CEO of Zentrix.
Zentrix | acquired | Norvane | Norvane acquired Zentrix.
Zentrix | acquired | Norvane | Zentrix was acquired by Norvane.
Norvane | acquiredBy | Zentrix | Norvane acquired Zentrix.
Ada Quill | hasFounder | Zentrix | Zentrix was founded by Ada Quill.
Redmond | headquartered in | Microsoft | Microsoft is headquartered in Redmond.
"""
UNSUPPORTED = """
Bo Chen | founded | Zentrix | Ada Quill founded Zentrix in 1976.
Bo Chen | lives in | Lisbon | Ada Quill founded Zentrix. She lives in Lisbon.
Ilse Varga | founded | Zentrix | Anders Varga founded Zentrix.
Ada Quill | founded | Norvane | Ada Quill founded Zentrix.
Zentrix | numberOfEmployees | 5800 | Zentrix has 8,500 employees.
Zentrix | revenue | 3.5 million | Zentrix has a revenue of $3.5 billion.
Zentrix | revenue | €3.5 billion | Zentrix has a revenue of $3.5 billion.
Varn Bridge | length | 5 miles | Varn Bridge has a length of 5 km.
Zentrix | foundingDate | 1976-03-05 | Zentrix was founded on March 4th, 1976.
Ada Quill | founded | Zentrix | Ada Quill never founded Zentrix.
Ada Quill | WORKS_FOR | Zentrix | Ada Quill doesn't work for Zentrix.
Ada Quill | WORKS_FOR | Zentrix | Ada Quill no longer works for Zentrix.
Ada Quill | CEO_OF | Zentrix | Ada Quill is not the CEO of Zentrix.
Norvane | acquired | Zentrix | Norvane failed to acquire Zentrix.
Ada Quill | CEO_OF | Zentrix | It is not true that Ada Quill is the CEO of Zentrix.
"""
HEDGED = """
Ada Quill | birthPlace | Lisbon | Ada Quill may have been born in Lisbon.
Ada Quill | birthPlace | Lisbon | If Ada Quill was born in Lisbon, she can claim a passport.
Ada Quill | birthPlace | Lisbon | Had Ada Quill been born in Lisbon, she would have a passport.
Ada Quill | birthPlace | Lisbon | Nobody believes that Ada Quill was born in Lisbon.
Ada Quill | birthPlace | Lisbon | Ada Quill is said to have been born in Lisbon.
Ada Quill | spouse | Bo Chen | Ada Quill almost married Bo Chen.
Nairobi | isCapitalOf | Kenya | Is Nairobi the capital of Kenya?
otter | isA | mammal | Is the otter a mammal?
Norvane | acquired | Zentrix | Norvane plans to acquire Zentrix.
Norvane | acquired | Zentrix | Norvane is in talks to acquire Zentrix.
Norvane | acquired | Zentrix | Norvane will acquire Zentrix.
Norvane | acquired | Zentrix | Norvane acquires Zentrix if the vote passes.
Norvane | acquired | Zentrix | Reportedly, Norvane acquired Zentrix.
Norvane | acquired | Zentrix | Perhaps the small firm Norvane acquired Zentrix.
Norvane | acquired | Zentrix | It is unclear whether Norvane acquired Zentrix.
Norvane | acquired | Zentrix | A blog falsely claimed that Norvane acquired Zentrix.
Norvane | acquired | Zentrix | Rumours that Norvane acquired Zentrix spread quickly.
Norvane | acquired | Zentrix | The report that Norvane acquired Zentrix was false.
Norvane | acquired | Zentrix | Bo Chen wrote that Norvane acquired Zentrix. That is untrue.
Norvane | acquired | Zentrix | Norvane acquired Zentrix, according to a rumour.
Norvane | acquired | Zentrix | Norvane denied that it acquired Zentrix.
Norvane | acquired | Zentrix | Norvane denied acquiring Zentrix.
"""
NOT_STATED = """
Microsoft | HEADQUARTERED_IN | Paris | Microsoft's rival Zentrix is headquartered in Paris.
Norvane | BASED_IN | Paris | A rival of Norvane is based in Paris.
Ada Quill | spouse | Bo Chen | Ada Quill's sister married Bo Chen.
Ada Quill | spouse | Bo Chen | Ada Quill married Bo Chen's brother.
Ada Quill | spouse | Bo Chen | Ada Quill married the brother of Bo Chen.
Ada Quill | founded | Zentrix | Ada Quill met Bo Chen, who founded Zentrix.
Ada Quill | founded | Zentrix | Ada Quill said Bo Chen founded Zentrix.
Ada Quill | founded | Zentrix | Ada Quill hired Bo Chen. He founded Zentrix.
Ada Quill | founded | Zentrix | Ada Quill founded Norvane and later sued Zentrix.
Ada Quill | founded | Zentrix | Ada Quill left Zentrix and founded Norvane.
Ada Quill | founded | Zentrix | Ada Quill visited Zentrix.
Ada Quill | CEO_OF | Zentrix | Ada Quill met the CEO of Zentrix.
Ada Quill | CEO_OF | Zentrix | Ada Quill is the former CEO of Zentrix.
Ada Quill | CEO_OF | Zentrix | Ada Quill is the CFO of Zentrix.
Ada Quill | CEO_OF | Zentrix | Ada Quill is the CEO of Norvane, a supplier to Zentrix.
Ada Quill | CEO_OF | Zentrix | Ada Quill is the CEO of Norvane and Bo Chen is the CEO of Zentrix.
Ada Quill | president of | Zentrix | Ada Quill is vice president of Zentrix.
Ada Quill | WORKS_FOR | Zentrix | Ada Quill works against Zentrix.
Ada Quill | moved to | Lisbon | Ada Quill moved from Lisbon.
Ada Quill | birthPlace | Lisbon | Ada Quill was born near Lisbon.
Ada Quill | birthPlace | Lisbon | Ada Quill died in Lisbon.
Ada Quill | birthPlace | Lisbon | Ada Quill was born in Porto and died in Lisbon.
Ada Quill | birthYear | 1500 | Ada Quill was born 1500 km from the sea.
Ada Quill | lives in | York | Ada Quill lives in New York.
Ada Quill | father | Bo Quill | Ada Quill is the father of Bo Quill.
Zentrix | numberOfEmployees | 1976 | Zentrix, founded in 1976, has 8,500 employees.
Zentrix | foundingDate | 1976-01-01 | Zentrix was founded in 1976.
Zentrix | exportsTo | Austria | Zentrix exports to Australia.
Ada Quill | founded | Dovamak | Ada Quill founded Dovadak.
Zentrix | largestOffice | Lisbon | Zentrix has an office in Lisbon.
"""


def cases(table):
    return [tuple(line.replace("\\n", "\n").split(" | ")) for line in table.strip().splitlines()]
